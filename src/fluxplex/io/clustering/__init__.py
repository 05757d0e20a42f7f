"""Files of the clustering branch: a user's features, the stages' results and the communities."""
