"""Partitions of a weighted graph: making, joining and measuring them."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy

from fluxplex.fluid.threads import serial_libraries

RESOLUTION = 0.15

Tie = Callable[[np.ndarray], np.ndarray]


def k_means(points: np.ndarray, k: int, seed: int, starts: int = 3) -> np.ndarray:
    """Labels from 0 without gaps: fewer than k, if fewer points are distinct."""
    from sklearn.cluster import KMeans  # slow to import, and only the last stage needs it
    from sklearn.exceptions import ConvergenceWarning

    with serial_libraries(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return compact(KMeans(k, n_init=starts, random_state=seed).fit_predict(points))


def spectral_parts(eigenvectors: np.ndarray, k: int, seed: int, starts: int = 3) -> np.ndarray:
    """The relaxed normalised cut (eq. 22): k-means on the directions of the rows of J."""
    rows = eigenvectors[:, :k]
    return k_means(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-30), k, seed, starts)


def compact(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


def flows_between(affinity: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """(k, k): the share of all flow between each two parts. A row adds up to a part's volume."""
    members = np.eye(labels.max() + 1)[labels]
    flows = members.T @ (affinity @ members)
    return flows / flows.sum()


def normalised_cut(affinity: sparse.csr_array, labels: np.ndarray) -> float:
    """Eq. 21 times 2 / k: the mean share of a part's flow that leaves it."""
    flows = flows_between(affinity, labels)
    return float(1 - np.mean(flows.diagonal() / flows.sum(axis=1)))


def leakage(flows: np.ndarray) -> np.ndarray:
    """A tie between parts: their flow, over the smaller one's volume. It follows any shape."""
    volumes = flows.sum(axis=1)
    return (flows + 1e-12) / np.minimum.outer(volumes, volumes)


def modularity_gain(flows: np.ndarray) -> np.ndarray:
    """A tie between parts: their flow, less a little for their size. It joins fragments first."""
    volumes = flows.sum(axis=1)
    return flows - RESOLUTION * np.outer(volumes, volumes)


def join_by_flow(affinity: sparse.csr_array, labels: np.ndarray, k: int, tie: Tie) -> np.ndarray:
    """Join the two parts with the strongest tie, until k are left."""
    flows, owner = flows_between(affinity, labels), np.arange(labels.max() + 1)
    while owner.max() >= k:
        members = np.eye(owner.max() + 1)[owner]
        ties = tie(members.T @ flows @ members)
        np.fill_diagonal(ties, -np.inf)
        first, second = np.unravel_index(ties.argmax(), ties.shape)
        owner = compact(np.where(owner == second, first, owner))
    return owner[labels]


def join_by_distance(points: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Join parts by average linkage of their centres, which takes no heed of their sizes."""
    if labels.max() < k:
        return labels
    centres = [points[labels == part].mean(axis=0) for part in range(labels.max() + 1)]
    return compact(hierarchy.fcluster(hierarchy.average(centres), k, "maxclust"))[labels]


def split_to(
    affinity: sparse.csr_array, points: np.ndarray, labels: np.ndarray, k: int
) -> np.ndarray:
    """Halve the parts whose halves exchange the least flow, until there are k."""
    while (count := labels.max() + 1) < k:
        upper = np.zeros(len(labels), bool)
        for part in range(count):
            upper[labels == part] = _upper_half(points[labels == part])
        edges = sparse.coo_array(affinity)
        across = (labels[edges.row] == labels[edges.col]) & (upper[edges.row] != upper[edges.col])
        flows = np.bincount(labels[edges.row], edges.data * across, count)
        halved = np.argsort(np.where(np.bincount(labels) > 1, flows, np.inf))[: k - count]
        labels = compact(labels + count * (upper & np.isin(labels, halved)))
    return labels


def _upper_half(points: np.ndarray) -> np.ndarray:
    """Bool: the points beyond the mean along their longest axis. Of several, never all or none."""
    centred = points - points.mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    return along.argsort().argsort() >= np.clip((along < 0).sum(), 1, max(1, len(points) - 1))
