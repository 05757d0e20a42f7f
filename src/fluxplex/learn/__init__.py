"""Classifiers of super-diffusion. The only package that imports torch."""
