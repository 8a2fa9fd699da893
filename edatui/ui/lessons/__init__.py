"""Lessons: runs that are played from caption to caption, with what lies ahead hidden."""
