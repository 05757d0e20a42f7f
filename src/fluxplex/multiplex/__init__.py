"""Multiplex networks: random ensembles, spectral gaps and the analysis of one network."""
