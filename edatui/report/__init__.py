"""What a run's trials show: which variables matter, which interact, and how sure that is."""
