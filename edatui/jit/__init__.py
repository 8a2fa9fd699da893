"""All that reaches into numba: the kernel decorators, their cache, and low-level code."""
