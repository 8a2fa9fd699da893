"""Named variables, and how their configurations are coded as strings."""
