"""A report in words, tables and plots: for a terminal, a notebook or a page."""
