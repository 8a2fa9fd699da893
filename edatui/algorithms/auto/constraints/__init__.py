"""The method `constraint`: learning and searching within a constraint."""
