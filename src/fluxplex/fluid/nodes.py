"""Which rows become nodes of the graph. The others follow their nearest nodes."""

import numpy as np

from fluxplex.fluid.neighbours import nearest
from fluxplex.fluid.permeability import Permeability
from fluxplex.fluid.rows import sample_rows
from fluxplex.fluid.selection import Selection, dither

FEW_FEATURES = 4  # too few for a row's other cells to expose or replace a wrong one


def choose_nodes(
    permeability: Permeability, selection: Selection, seed: int, limit: int, trim: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that shape the graph, and their values. Repeats of a row add no node.

    With few features, `trim` leaves out the guessed and the stray, which would bridge communities.
    """
    rows = np.flatnonzero(permeability.trust.any(axis=1))
    rows = rows[sample_rows(len(rows), limit, seed)]
    trim = trim and permeability.values.shape[1] <= FEW_FEATURES
    if trim and len(rows) >= 100:
        known = permeability.trusted(rows).sum(axis=1)
        rows = rows[known >= np.quantile(known, 0.7, method="lower")]
    values = permeability.values[rows]
    if len(_first_occurrences(values)) > 10:
        values = dither(values, selection.step * permeability.units, seed)
    kept = _first_occurrences(values)
    if trim and len(kept) >= 100:
        kept = kept[~_strays(values[kept])]
    return rows[kept], values[kept]


def _first_occurrences(values: np.ndarray) -> np.ndarray:
    whole_rows = np.ascontiguousarray(values).view(f"V{values[0].nbytes}").ravel()
    return np.sort(np.unique(whole_rows, return_index=True)[1])


def _strays(values: np.ndarray) -> np.ndarray:
    """Points much lonelier than their neighbours, unless they form a small class far from all."""
    found, distances = nearest(values, values, 50)
    radius = distances[:, 1:9].mean(axis=1)
    lonely = radius > 2 * np.quantile(radius[found], 0.25, axis=1)
    return lonely & (nearest(values, values[~lonely], 1)[1][:, 0] < 2.5 * radius)
