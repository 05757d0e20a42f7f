"""Nearest rows, by matrix products."""

import numpy as np
from scipy import sparse

from fluxplex.fluid.rows import map_rows


def smallest(costs: np.ndarray, count: int) -> np.ndarray:
    """(rows, count): the columns of each row's smallest costs, cheapest first."""
    count = min(count, costs.shape[1])
    found = np.argpartition(costs, count - 1, axis=1)[:, :count]
    return np.take_along_axis(found, np.take_along_axis(costs, found, 1).argsort(axis=1), 1)


def nearest(points: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The indices in `among` of each point's nearest, and their distances: (points, count) each."""
    targets = np.vstack([-2 * among.T, (among**2).sum(axis=1)])

    def search(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        block = points[rows]
        found = smallest(np.pad(block, [(0, 0), (0, 1)], constant_values=1) @ targets, count)
        return found, np.linalg.norm(among[found] - block[:, None], axis=2)

    found, distances = map_rows(search, len(points), "neighbours", size=256)
    return found, distances


def nearest_on_trusted(
    values: np.ndarray, permeable: np.ndarray, among: np.ndarray, count: int
) -> np.ndarray:
    """(rows, count): the complete rows y of `among` with the least Σ_l K_il (x_il − y_l)²."""
    costs = np.hstack([permeable, -2 * permeable * values]) @ np.hstack([among**2, among]).T
    return smallest(costs, count)


def links(found: np.ndarray, weights: np.ndarray, n_targets: int) -> sparse.csr_array:
    """(rows, n_targets): the sparse matrix with `weights` in the columns `found` of each row."""
    starts = np.arange(0, found.size + 1, found.shape[1])
    return sparse.csr_array((weights.ravel(), found.ravel(), starts), (len(found), n_targets))


def strongest_links(affinity: np.ndarray | sparse.csr_array, count: int = 15) -> sparse.csr_array:
    """A sparse graph as it is; of a dense one, only each node's `count` heaviest edges."""
    if not isinstance(affinity, np.ndarray):
        return affinity
    (found,) = map_rows(lambda rows: (smallest(-affinity[rows], count),), len(affinity), "edges")
    kept = links(found, np.take_along_axis(affinity, found, 1), len(affinity))
    return kept.maximum(kept.T)
