"""Partitions of a weighted graph: making, joining and measuring them."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning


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
    """(k, k): the weight between each two parts. A row adds up to that part's volume."""
    members = np.eye(labels.max() + 1)[labels]
    return members.T @ (affinity @ members)


def normalised_cut(affinity: sparse.csr_array, labels: np.ndarray) -> float:
    """Eq. 21 times 2 / k: the mean share of a part's flow that leaves it."""
    flows = flows_between(affinity, labels)
    return float(1 - np.mean(flows.diagonal() / flows.sum(axis=1)))


def join_parts(affinity: sparse.csr_array, labels: np.ndarray, k: int) -> np.ndarray:
    """Join the two parts with the most flow, for the smaller one's volume, until k are left."""
    flows, owner = flows_between(affinity, labels), np.arange(labels.max() + 1)
    while owner.max() >= k:
        members = np.eye(owner.max() + 1)[owner]
        between = members.T @ flows @ members
        volumes = between.sum(axis=1)
        ties = (between + 1e-9) / np.minimum.outer(volumes, volumes)
        np.fill_diagonal(ties, -1)
        first, second = np.unravel_index(ties.argmax(), ties.shape)
        owner = compact(np.where(owner == second, first, owner))
    return owner[labels]
