"""The compiled evaluator, through which every string of every run passes."""
