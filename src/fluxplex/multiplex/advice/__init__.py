"""Which links to add to a multiplex, or to take from it, to move its λ2 most."""
