"""Calling an objective elsewhere: in local processes, on a cluster, or as a program."""
