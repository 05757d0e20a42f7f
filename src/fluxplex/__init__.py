"""Diffusion on graphs: super-diffusion in multiplex networks, and fluid communities in tables."""

import lazy_loader

# The names are those of __init__.pyi. Each is imported on first use, so nothing heavy loads here.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
