"""Readers of the files in which people keep multiplex networks."""
