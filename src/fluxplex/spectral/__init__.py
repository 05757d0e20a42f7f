"""Laplacians and their lowest eigenpairs, for both branches."""
