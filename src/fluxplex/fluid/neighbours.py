"""Exact nearest neighbours: SciPy's k-d tree in few dimensions, and BLAS in many."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from fluxplex.compiled import kernel
from fluxplex.fluid.rows import map_rows

TREE_DIMENSIONS = 4  # beyond these, a matrix product is faster than a tree
_CACHED_ROWS = 64  # whose costs still fit in the processor's cache


def nearest(points: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The indices in `among` of each point's nearest, and their distances: (points, count) each."""
    count = min(count, len(among))
    points, among = np.ascontiguousarray(points, "f4"), np.ascontiguousarray(among, "f4")
    if points.shape[1] <= TREE_DIMENSIONS:
        tree = KDTree(among)

        def search(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            distances, found = tree.query(points[rows], range(1, count + 1))
            return found.astype(np.int32), distances.astype("f4")
    else:
        targets = np.vstack([-2 * among.T, (among**2).sum(axis=1)])

        def search(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            block = points[rows]
            found = cheapest(np.hstack([block, np.ones((len(block), 1), "f4")]), targets, count)
            return found, _distances(block, among, found)

    found, distances = map_rows(search, len(points), "neighbours")
    return found, distances


def nearest_on_trusted(
    values: np.ndarray, permeable: np.ndarray, among: np.ndarray, count: int
) -> np.ndarray:
    """(rows, count): the complete rows y of `among` with the least Σ_l K_il (x_il − y_l)²."""
    sources = np.hstack([permeable, -2 * permeable * values])
    return cheapest(sources, np.hstack([among**2, among]).T, count)


def cheapest(sources: np.ndarray, targets: np.ndarray, count: int) -> np.ndarray:
    """(rows, count): the columns of the smallest entries in each row of `sources @ targets`."""
    sources, targets = sources.astype("f4", copy=False), np.ascontiguousarray(targets, "f4")
    found = np.zeros((len(sources), min(count, targets.shape[1])), np.int32)
    for start in range(0, len(sources), _CACHED_ROWS):
        rows = slice(start, start + _CACHED_ROWS)
        _select_smallest(sources[rows] @ targets, found[rows])
    return found


def links(found: np.ndarray, weights: np.ndarray, n_targets: int) -> sparse.csr_array:
    """(rows, n_targets): the sparse matrix with `weights` in the columns `found` of each row."""
    starts = np.arange(0, found.size + 1, found.shape[1], dtype=np.int32)
    return sparse.csr_array((weights.flatten(), found.flatten(), starts), (len(found), n_targets))


def strongest_links(affinity: np.ndarray | sparse.csr_array, count: int = 15) -> sparse.csr_array:
    """A sparse graph as it is; of a dense one, only each node's `count` heaviest edges."""
    if not isinstance(affinity, np.ndarray):
        return affinity
    (found,) = map_rows(
        lambda rows: (np.argsort(-affinity[rows])[:, :count],), len(affinity), "edges"
    )
    kept = links(found, np.take_along_axis(affinity, found, 1), len(affinity))
    return kept.maximum(kept.T)


@kernel(nogil=True, fastmath=True)
def _select_smallest(costs: np.ndarray, found: np.ndarray) -> None:
    """Write the columns of each row's smallest costs, cheapest first; ties go to the earlier.

    The minima of interleaved groups of columns bound the costs that can be among the smallest, and
    the few within that bound are ranked by counting. Unlike a heap's, these loops do not branch.
    """
    n, count = costs.shape[1], found.shape[1]
    groups = min(n, max(64, 2 * count))
    minima, kept, columns = np.empty(groups, np.float32), np.empty(n, np.float32), np.arange(n)
    for i in range(len(costs)):
        row = costs[i]
        for j in range(groups):
            minima[j] = row[j]
        for start in range(groups, n - groups + 1, groups):
            part = row[start : start + groups]
            for j in range(groups):
                minima[j] = min(minima[j], part[j])
        bound = np.float32(3e38)
        for a in range(groups):
            below = np.int32(0)
            for b in range(groups):
                below += np.int32(minima[b] <= minima[a])
            if below >= count:
                bound = min(bound, minima[a])
        held = 0
        for j in range(n):
            if row[j] <= bound:
                columns[held], kept[held] = j, row[j]
                held += 1
        if held > 8 * groups:  # ties
            found[i] = columns[np.argsort(kept[:held], kind="mergesort")[:count]]
            continue
        for a in range(held):
            rank = np.int32(0)
            for b in range(held):
                rank += np.int32((kept[b] < kept[a]) | ((kept[b] == kept[a]) & (b < a)))
            if rank < count:
                found[i, rank] = columns[a]


@kernel(nogil=True, fastmath=True)
def _distances(points: np.ndarray, among: np.ndarray, found: np.ndarray) -> np.ndarray:
    """From differences, as the products that ranked them lose the digits of short distances."""
    distances = np.empty(found.shape, np.float32)
    for i in range(len(found)):
        for place in range(found.shape[1]):
            other, total = among[found[i, place]], np.float32(0)
            for axis in range(len(other)):
                total += (points[i, axis] - other[axis]) ** 2
            distances[i, place] = np.sqrt(total)
    return distances
