"""Training on arrays, without the workflow."""

import math
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fluxplex.ensembles.own_code import logic_of
from fluxplex.ensembles.packing import as_adjacency, pack
from fluxplex.ensembles.samples import Samples
from fluxplex.errors import InputError
from fluxplex.learn.architectures import own_code
from fluxplex.learn.predictor import Predictor
from fluxplex.learn.training import train
from fluxplex.multiplex.labels import superdiffusive


def train_model(
    adjacency: ArrayLike,
    gaps: ArrayLike,
    folder: str | Path,
    *,
    architecture: str | Path = "gnn",
    epochs: int = 6,
    batch_size: int = 64,
    learning_rate: float = 0.005,
    l2: float = 0,
    options: dict[str, Any] | None = None,
    seed: int = 0,
    accelerator: str = "auto",
    devices: int = 1,
    coupling: float | None = None,
    directed: bool = False,
) -> Predictor:
    """Train on `adjacency` (samples, layers, N, N) and its `spectral_gaps`, saving to `folder`.

    The arguments are those of a model in config.yaml. Called again with the same ones, it
    resumes an interrupted training or loads the finished one. `coupling` and `directed` are those
    that `spectral_gaps` was given.
    """
    stack, targets = as_adjacency(adjacency, directed), np.asarray(gaps, float)
    if targets.shape != (expected := (len(stack), stack.shape[1] + 1)):
        raise InputError(f"gaps must have the shape {expected}, not {targets.shape}")
    if not np.isfinite(targets).all():
        raise InputError("gaps must be finite numbers")
    settings = {
        "architecture": str(architecture),
        "epochs": _whole("epochs", epochs),
        "batch_size": _whole("batch_size", batch_size),
        "learning_rate": _amount("learning_rate", learning_rate),
        "l2": _amount("l2", l2) if l2 else 0,
        "options": {name: np.asarray(value).tolist() for name, value in (options or {}).items()},
        "seed": _whole("seed", seed, least=0),
        "validation_share": 0.05,
    }
    if code := own_code(str(architecture)):
        settings["code"] = logic_of(code)  # so that an edit makes it another training
    if coupling is not None:
        is_limit = coupling == math.inf
        settings["data"] = {} if is_limit else {"coupling": _amount("coupling", coupling)}
    samples = Samples(stack.shape[2], [pack(stack, directed)], targets, superdiffusive(targets))
    return train(samples, settings, Path(folder), accelerator, _whole("devices", devices))


def _whole(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Integral) or not least <= int(value) < 2**64:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def _amount(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a number above 0, not {value!r}")
    return float(value)
