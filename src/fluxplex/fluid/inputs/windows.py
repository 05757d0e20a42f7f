"""Stretches of a log as rows, each described by summary statistics of its readings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fluxplex.fluid.inputs.features import Features
from fluxplex.report.wording import counted

STATISTICS = ("mean", "sd")


def windowed(features: Features, length: int, breaks: Sequence[int] = ()) -> Features:
    """A row for each `length` input rows. No window reaches across one of the `breaks`.

    What is left over makes a window of its own if it fills half of one, and else joins the last.
    A measurement gives its mean and standard deviation, a category's level its share of the rows.
    """
    rows = len(features.cells)
    starts = np.concatenate(
        [
            start + length * np.arange(max(1, round((stop - start) / length + 1e-9)))
            for start, stop in pairwise([0, *breaks, rows])
        ]
    )
    window_of = np.repeat(np.arange(len(starts)), np.diff(starts, append=rows))
    columns, names, origins = [], [], []
    for place, name in enumerate(features.names):
        statistics = _statistics(features.cells[:, place], starts, window_of)
        words = ("share",) if features.category[place] >= 0 else STATISTICS
        columns += statistics[: len(words)]
        names += [f"{name} {word}" for word in words]
        origins += [place] * len(words)
    note = (
        f"made {counted(len(starts), 'window')} of {length:,} rows from {rows:,} rows; each "
        "is described by its readings' means and standard deviations"
    )
    return replace(
        features,
        cells=np.array(columns).T,
        names=names,
        notes=[*features.notes, note],
        category=np.full(len(names), -1),
        modality=features.modality[origins],
        window_of=window_of,
    )


def _statistics(values: np.ndarray, starts: np.ndarray, window_of: np.ndarray) -> list[np.ndarray]:
    """Of the finite values; NaN where a window has too few."""
    seen = np.isfinite(values)
    values = np.where(seen, values, 0).astype(float, copy=False)
    count = np.add.reduceat(seen, starts, dtype=float)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        mean = np.add.reduceat(values, starts) / count
        squares = np.add.reduceat(np.where(seen, values - mean[window_of], 0) ** 2, starts)
        return [mean, np.where(count > 1, np.sqrt(squares / (count - 1)), np.nan)]
