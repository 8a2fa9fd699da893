"""A bar for a run with no UI, in a terminal or a notebook."""
