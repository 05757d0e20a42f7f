"""Agreement with known classes: ARI, NMI and the paper's nine modified scores (appendix G).

It uses no stage of the method, so that a change to one neither moves the yardstick nor reruns the
peers.
"""

import numpy as np
from scipy import sparse, special

GRAPH_ROWS = 10_000
NEIGHBOURS = 10
WEIGHTINGS = ("degree", "embeddedness", "weighted_embeddedness")
MODIFIED = [f"{score}_{kind}" for kind in WEIGHTINGS for score in ("mP", "mARI", "mNMI")]


class Scorer:
    """Scores any method's labels for one table, on the rows whose class is not -1.

    The modified scores weigh rows by their place in a graph. It is the same for every method, and
    none's own: ten nearest neighbours on the standardised columns, of at most 10,000 rows.
    """

    def __init__(self, cells: np.ndarray, classes: np.ndarray) -> None:
        self.classes, self.known = classes, np.flatnonzero(classes >= 0)
        self.rows = np.sort(np.random.default_rng(0).permutation(self.known)[:GRAPH_ROWS])
        self.weights = node_weights(_neighbour_graph(cells[self.rows]), self.classes[self.rows])

    def __call__(self, labels: np.ndarray) -> dict[str, float]:
        known = labels[self.known], self.classes[self.known]
        sampled = labels[self.rows], self.classes[self.rows]
        modified = [score for w in self.weights for score in modified_scores(*sampled, w)]
        return agreement(_crossed(*known)) | dict(zip(MODIFIED, modified, strict=True))


def agreement(counts: np.ndarray) -> dict[str, float]:
    """ARI and NMI from the (communities, classes) counts, which a scene gathers strip by strip."""
    both, found, true, every = (
        special.comb(x, 2).sum() for x in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    chance = found * true / max(every, 1)
    room = (found + true) / 2 - chance
    ari = 1.0 if both == found == true else (both - chance) / room
    return {"ari": float(ari), "nmi": _nmi(counts / counts.sum())}


def node_weights(adjacency: sparse.csr_array, classes: np.ndarray) -> list[np.ndarray]:
    """The three weightings. A link is internal if it stays within a true class."""
    first, second = adjacency.nonzero()
    degree = np.maximum(np.bincount(first, minlength=len(classes)), 1)
    internal = np.bincount(first, classes[first] == classes[second], len(classes))
    return [degree / degree.max(), internal / degree, internal / degree.max()]


def modified_scores(
    labels: np.ndarray, classes: np.ndarray, weights: np.ndarray
) -> tuple[float, float, float]:
    """Modified purity (eq. 44), ARI (eq. 45) and NMI (eq. 46)."""
    if not weights.any():
        return 0.0, 0.0, 0.0
    counts, joint = _crossed(labels, classes), _crossed(labels, classes, weights / weights.sum())
    found, true = joint.sum(axis=1), joint.sum(axis=0)
    purity = joint[np.arange(len(joint)), counts.argmax(axis=1)].sum()
    if joint.max() > 1 - 1e-12:  # one community and one class
        return float(purity), 1.0, 1.0
    chance = (found @ found) * (true @ true)
    rand = ((joint**2).sum() - chance) / ((found @ found + true @ true) / 2 - chance)
    return float(purity), float(rand), _nmi(joint)


def _crossed(
    labels: np.ndarray, classes: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    places = tuple(np.unique(x, return_inverse=True)[1] for x in (labels, classes))
    return sparse.coo_array(
        (np.ones(len(labels)) if weights is None else weights, places)
    ).toarray()


def _nmi(joint: np.ndarray) -> float:
    if joint.max() > 1 - 1e-12:
        return 1.0
    entropies = special.entr(joint.sum(axis=1)).sum() + special.entr(joint.sum(axis=0)).sum()
    return max(0.0, float(2 - 2 * special.entr(joint).sum() / entropies))


def _neighbour_graph(cells: np.ndarray) -> sparse.csr_array:
    """By brute force, which takes less time than loading scikit-learn for it."""
    masked = np.ma.masked_invalid(cells.astype(float))
    points = ((masked - masked.mean(axis=0)) / masked.std(axis=0)).filled(0).astype("f4")
    n, count = len(points), min(NEIGHBOURS, len(points) - 1)
    found, squares = np.empty((n, count), int), np.vecdot(points, points)
    for rows in np.array_split(np.arange(n), -(-n // 500)):
        costs = squares - 2 * points[rows] @ points.T
        costs[np.arange(len(rows)), rows] = np.inf
        found[rows] = np.argpartition(costs, count - 1)[:, :count]
    directed = sparse.csr_array(
        (np.ones(found.size), found.ravel(), count * np.arange(n + 1)), (n, n)
    )
    return directed + directed.T
