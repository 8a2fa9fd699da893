"""An objective as a sum of terms that each touch few positions, and the search for its optimum."""
