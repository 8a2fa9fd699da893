"""A Gaussian process over a layout's levels, and the search for the trial worth most to it."""
