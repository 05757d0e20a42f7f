"""The table of a training's predictions on a data set that it never saw."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles.samples import Samples
from fluxplex.learn.predictor import load_model
from fluxplex.learn.schedule import folds
from fluxplex.progress import progress_bar


def predict_table(
    training: Path,
    samples: Samples,
    labels: Mapping[str, NDArray],
    accelerator: str,
    code: Path | None = None,
) -> dict[str, NDArray]:
    """`labels` with the columns `probability` and `predicted`.

    A fold's model predicts only the rows that it held out, and adds the column `fold`. A training
    with snapshots adds `epoch_probability` (samples, epochs).
    """
    model = load_model(training, accelerator, code=code)
    settings = model.settings
    rows = np.arange(len(samples))
    table = dict(labels)
    if settings.get("fold"):
        fold, count = settings["fold"]
        table["fold"] = folds(samples.labels, count, settings["seed"])
        rows = np.flatnonzero(table["fold"] == fold)
    epochs = range(1, settings["epochs"] + 1) if settings.get("snapshots") else []
    files = [training / f"epoch_{epoch:04d}.safetensors" for epoch in epochs]
    models = chain([model], (load_model(file, accelerator, code=code) for file in files))
    parts = []
    with progress_bar("predicting", (1 + len(files)) * len(rows), "sample") as bar:
        for model in models:
            for part in model.stream(samples, rows):
                parts.append(part)
                bar.update(len(part))
    kept, *by_epoch = np.concatenate(parts).reshape(-1, len(rows))
    table = {name: column[rows] for name, column in table.items()}
    table |= {"probability": kept, "predicted": kept >= 0.5}
    return table | ({"epoch_probability": np.stack(by_epoch, axis=1)} if by_epoch else {})
