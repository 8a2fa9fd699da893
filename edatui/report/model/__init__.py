"""Models of the trials, their cross-validation, and their ANOVA decomposition."""
