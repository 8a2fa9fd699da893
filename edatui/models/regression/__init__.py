"""The terms of a sum of parts, learned by least squares from any strings and scores."""
