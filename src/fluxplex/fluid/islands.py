"""Two plain cases that need no score: groups that are far apart, and a mixture of Gaussians."""

from collections.abc import Iterator

import numpy as np

from fluxplex.fluid.hierarchy import contingency
from fluxplex.fluid.measures import Measures
from fluxplex.fluid.structure import is_gaussian

LEAST_NODES = 5


def find_islands(cuts: np.ndarray, measures: np.ndarray, distance: float) -> np.ndarray:
    """(nodes,): the finest cut whose parts are all this Mahalanobis distance apart, with no bridge.

    Args:
        cuts, measures: (counts, trees, nodes) and (counts, trees, Measures), from one part up.
    """
    return next(_cuts_apart(cuts, measures, distance, 0.005), cuts[0, 0])


def count_gaussians(
    cuts: np.ndarray, measures: np.ndarray, points: np.ndarray, distance: float
) -> int:
    """The most parts that lie this far apart and each pass for a Gaussian, or 0 if none do.

    This is the test of G-means (Hamerly and Elkan 2003). Real classes seldom pass it.
    """
    for labels in _cuts_apart(cuts, measures, distance, 0.06):
        largest = np.argsort(-np.bincount(labels), kind="stable")[:6]
        if all(is_gaussian(points[labels == part, :4]) for part in largest):
            return int(labels.max()) + 1
    return 0


def keeps_apart(labels: np.ndarray, islands: np.ndarray) -> bool:
    """Whether every island's nodes are in communities that are mostly its own."""
    table = contingency(islands, labels)
    return bool(((table**2 / table.sum(axis=0)).sum(axis=1) / table.sum(axis=1)).min() > 0.8)


def sent_home(labels: np.ndarray, islands: np.ndarray) -> np.ndarray:
    """Of a cut that `keeps_apart`: nodes in another island's community join their own largest."""
    table = contingency(islands, labels)
    astray = table.argmax(axis=0)[labels] != islands
    return np.where(astray, table.argmax(axis=1)[islands], labels).astype(labels.dtype)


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
