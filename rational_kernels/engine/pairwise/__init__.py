"""The pairwise route: K(x, y) by a recurrence over (place in x, state of U, place in y)."""
