"""The method `terms`: learning a sum of parts by chosen probes."""
