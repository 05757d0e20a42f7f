"""Diffusion on graphs: super-diffusion in multiplex networks, and fluid communities in tables."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that `import fluxplex` loads nothing heavy.
_HOMES = {
    "FluidClustering": "fluid.estimator",
    "InputError": "errors",
    "Multiplex": "multiplex.network",
    "analyze": "multiplex.analysis",
    "load_model": "learn.predictor",
    "read_multiplex": "io.networks.read",
    "sample_multiplexes": "multiplex.sampling",
    "spectral_gaps": "multiplex.gaps",
    "superdiffusive": "multiplex.labels",
    "train_model": "learn.in_memory",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fluxplex' has no attribute {name!r}")
    return getattr(import_module(f"fluxplex.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
