"""Partitions of a weighted graph: making, joining and measuring them."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

RESOLUTION = 0.15
CUT_FLOOR = 0.003  # cuts cleaner than this are all as good

Tie = Callable[[np.ndarray], np.ndarray]


def k_means(points: np.ndarray, k: int, seed: int, starts: int = 3) -> np.ndarray:
    """Labels from 0 without gaps: fewer than k, if fewer points are distinct."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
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


def join_parts(affinity: sparse.csr_array, labels: np.ndarray, k: int, tie: Tie) -> np.ndarray:
    """Join the two parts with the strongest tie, until k are left."""
    flows, owner = flows_between(affinity, labels), np.arange(labels.max() + 1)
    while owner.max() >= k:
        members = np.eye(owner.max() + 1)[owner]
        ties = tie(members.T @ flows @ members)
        np.fill_diagonal(ties, -np.inf)
        first, second = np.unravel_index(ties.argmax(), ties.shape)
        owner = compact(np.where(owner == second, first, owner))
    return owner[labels]
