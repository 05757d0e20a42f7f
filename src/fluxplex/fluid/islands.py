"""Two plain cases that need no score: groups that are far apart, and a mixture of Gaussians."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from fluxplex.fluid.hierarchy import contingency
from fluxplex.fluid.measures import Measures
from fluxplex.fluid.structure import is_gaussian
from fluxplex.fluid.trees import agglomerate

LEAST_NODES = 5


def find_islands(cuts: np.ndarray, measures: np.ndarray, distance: float) -> np.ndarray:
    """(nodes,): the finest cut whose parts are all this Mahalanobis distance apart, with no bridge.

    Args:
        cuts, measures: (counts, trees, nodes) and (counts, trees, Measures), from one part up.
    """
    return next(_cuts_apart(cuts, measures, distance, 0.005), cuts[0, 0])


def find_gaussians(
    cuts: np.ndarray, measures: np.ndarray, points: np.ndarray, distance: float
) -> np.ndarray:
    """(nodes,): the finest cut whose parts lie this far apart and pass for Gaussians; else all -1.

    This is the test of G-means (Hamerly and Elkan 2003). Real classes seldom pass it.
    """
    for labels in _cuts_apart(cuts, measures, distance, 0.06):
        largest = np.argsort(-np.bincount(labels), kind="stable")[:6]
        if all(is_gaussian(points[labels == part, :4]) for part in largest):
            return labels
    return np.full(len(points), -1)


def count_swallowed(labels: np.ndarray, islands: np.ndarray) -> int:
    """The islands that are the largest in none of a cut's parts."""
    return int(islands.max()) + 1 - len(set(contingency(islands, labels).argmax(axis=0)))


def kept_apart(
    labels: np.ndarray, islands: np.ndarray, points: np.ndarray, affinity: sparse.csr_array
) -> np.ndarray:
    """A cut with as many parts, none of which spans two islands, unless there are more of those.

    The parts are split by island, and Ward's linkage then merges within each.
    """
    k = labels.max() + 1
    if not 0 < islands.max() < k:
        return labels
    pieces = np.unique(islands * k + labels, return_inverse=True)[1]
    spaced = np.column_stack([points, islands * np.ptp(points) * points.size**0.5])
    return agglomerate(pieces, spaced, affinity, ["ward"])[0].cuts(np.array([k]))[0]


def _cuts_apart(
    cuts: np.ndarray, measures: np.ndarray, distance: float, leak: float
) -> Iterator[np.ndarray]:
    """From the most parts down, the cut that parts them best, where one has them all so far apart
    and no part loses more than that share of its links to its five nearest."""
    named = Measures(*np.moveaxis(measures, -1, 0)[: len(Measures._fields)])
    clear = (named.worst_fine_leak < np.log(leak + 1e-3)) & (
        named.smallest < -np.log(LEAST_NODES - 0.5)
    )
    separation = clear * named.worst_separation
    for level in np.flatnonzero(separation.max(axis=1) > np.log(1 + distance**2))[::-1]:
        yield cuts[level, separation[level].argmax()]
