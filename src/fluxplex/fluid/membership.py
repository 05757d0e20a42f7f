"""How firmly each landmark, and through the landmarks each row, belongs to each community."""

import numpy as np
from scipy import linalg, sparse, special

from fluxplex.fluid.voting import Placement

STEPS = 3  # of the random walk
TYPICAL_MARGIN = 5.0  # log odds to which the median landmark's Gaussian margin is tempered


def soft_membership(
    affinity: sparse.csr_array, points: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """(landmarks, k), each row summing to 1: the mean of two views of the border.

    One is where a short random walk on the graph ends. It is sure of all but the landmarks at a
    border, so the other ranks those: the posterior of Gaussians with a shared covariance.
    """
    ends = members = np.eye(labels.max() + 1, dtype="f4")[labels]
    if members.shape[1] == 1:
        return members
    for _ in range(STEPS):
        ends = normalised(affinity @ ends)
    odds = discriminants(points, *class_scatter(points, members, 0.01))
    margin = np.median(np.diff(np.partition(odds, -2)[:, -2:]))
    posterior = special.softmax(odds / max(1, margin / TYPICAL_MARGIN), axis=1)
    return ((ends + posterior) / 2).astype("f4")


def row_probabilities(
    placement: Placement, membership: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """(rows, k): the weighted mean of each row's landmarks' membership; uniform if it has none.

    No community ends above the one in `labels`, which the row's vote has chosen.
    """
    shares = normalised(placement.matrix(len(membership)) @ membership)
    rows = np.flatnonzero((labels >= 0) & (shares.argmax(axis=1) != labels))
    shares[rows, labels[rows]] = 1.001 * shares[rows].max(axis=1)
    return normalised(shares).astype("f4")


def normalised(amounts: np.ndarray) -> np.ndarray:
    """Each row divided by its sum. A row of zeros becomes uniform."""
    amounts = amounts + np.finfo(amounts.dtype).tiny
    return amounts / amounts.sum(axis=1, keepdims=True)


def class_scatter(
    points: np.ndarray, members: np.ndarray, shrinkage: float
) -> tuple[np.ndarray, np.ndarray]:
    """The (k, d) class means and their shared (d, d) covariance, from (rows, k) memberships."""
    points, sizes = points.astype(float), members.sum(axis=0)[:, None] + 1e-12
    means = members.T @ points / sizes
    total = (points.T * members.sum(axis=1)) @ points / sizes.sum()
    within = total - (means * sizes).T @ means / sizes.sum()
    ridge = (shrinkage * within.trace() + 1e-6 * total.trace()) / len(within) + 1e-30
    return means, within + ridge * np.eye(len(within))


def discriminants(points: np.ndarray, means: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """(rows, k): each class's Gaussian log density, up to a term that all classes share."""
    normals = linalg.cho_solve(linalg.cho_factor(covariance), means.T)
    return points @ normals - (means.T * normals).sum(axis=0) / 2
