"""Which rows become landmarks, the nodes of the graph. The others follow their nearest ones."""

import numpy as np

from fluxplex.fluid.neighbours import nearest
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import sample_rows
from fluxplex.fluid.selection import dither

FEW_FEATURES = 4  # too few for a row's other cells to expose or replace a wrong one


def choose_landmarks(
    permeability: Permeability, seed: int, limit: int, few_features: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that shape the graph, and their values. Repeats of a row add no node.

    With few features, guessed rows and local outliers are left out: they would bridge communities.
    """
    rows = np.flatnonzero(permeability.trust.any(axis=1))
    rows = rows[sample_rows(len(rows), limit, seed)]
    trim = permeability.values.shape[1] <= few_features
    if trim and len(rows) >= 100:
        known = permeability.trusted(rows).sum(axis=1)
        rows = rows[known >= np.quantile(known, 0.7, method="lower")]
    values = permeability.values[rows]
    if len(_first_occurrences(values)) > 10:
        values = dither(values, permeability.step, seed)
    kept = _first_occurrences(values)
    if trim and len(kept) >= 100:
        kept = kept[~_local_outliers(values[kept])]
    return rows[kept], values[kept]


def _first_occurrences(values: np.ndarray) -> np.ndarray:
    whole_rows = np.ascontiguousarray(values).view(f"V{values[0].nbytes}").ravel()
    return np.sort(np.unique(whole_rows, return_index=True)[1])


def _local_outliers(values: np.ndarray) -> np.ndarray:
    """Local outliers, by the ratio of kNN radii, unless they form a small class far from all."""
    found, distances = nearest(values, values, 50)
    radius = distances[:, 1:9].mean(axis=1)
    lonely = radius > 2 * np.quantile(radius[found], 0.25, axis=1)
    return lonely & (nearest(values, values[~lonely], 1)[1][:, 0] < 2.5 * radius)
