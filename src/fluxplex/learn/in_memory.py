"""Training on arrays, without the workflow."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fluxplex.ensembles.packing import as_adjacency, pack
from fluxplex.ensembles.samples import Samples
from fluxplex.errors import InputError
from fluxplex.learn.predictor import Predictor
from fluxplex.learn.training import train
from fluxplex.multiplex.labels import superdiffusive


def train_model(
    adjacency: ArrayLike,
    gaps: ArrayLike,
    folder: str | Path,
    *,
    architecture: str = "gnn",
    epochs: int = 6,
    batch_size: int = 64,
    learning_rate: float = 0.005,
    l2: float = 0,
    options: dict[str, Any] | None = None,
    seed: int = 0,
    accelerator: str = "auto",
    devices: int = 1,
) -> Predictor:
    """Train on `adjacency` (samples, layers, N, N) and its `spectral_gaps`, saving to `folder`.

    The arguments are those of a model in config.yaml. Called again with the same ones, it
    resumes an interrupted training or loads the finished one.
    """
    stack, targets = as_adjacency(adjacency), np.asarray(gaps, float)
    if targets.shape != (expected := (len(stack), stack.shape[1] + 1)):
        raise InputError(f"gaps must have the shape {expected}, not {targets.shape}")
    settings = {
        "architecture": architecture,
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "l2": l2,
        "options": options or {},
        "seed": seed,
        "validation_share": 0.05,
    }
    samples = Samples(stack.shape[2], [pack(stack)], targets, superdiffusive(targets))
    return train(samples, settings, Path(folder), accelerator, devices)
