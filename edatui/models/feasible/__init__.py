"""The strings that meet a constraint: reaching them, moving among them, and their linear form."""
