"""Gaussian models of communities, for those that touch and differ in spread or shape.

scikit-learn's mixtures cannot shrink each covariance towards the pooled one, without which a
community of a few dozen rows in 20 directions fits itself perfectly and never lets a row go.
"""

import numpy as np
from scipy import special

PRIOR_ROWS = 4  # the pooled covariance counts as this many rows for each direction
RIDGE = 0.01
STEPS = 30
DIRECTIONS = 20


def coordinates(points: np.ndarray) -> np.ndarray:
    """The graph's leading directions, at about unit variance; those with next to none stay so."""
    leading = points[:, :DIRECTIONS]
    return leading / (leading.std(axis=0) + 0.1)


def refine(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The labels after expectation-maximisation from `labels`."""
    members = _one_hot(labels)
    for _ in range(STEPS):
        before, members = members, special.softmax(_log_densities(points, members), axis=0)
        members[members < 1e-6] = 0  # denormal numbers are slow
        if abs(members - before).sum() < 0.002 * len(points):
            break
    return members.argmax(axis=0)


def log_likelihood(points: np.ndarray, labels: np.ndarray) -> float:
    """The mean over the points, up to a constant, under one Gaussian for each label."""
    return special.logsumexp(_log_densities(points, _one_hot(labels)), axis=0).mean()


def _one_hot(labels: np.ndarray) -> np.ndarray:
    return (labels == np.arange(labels.max() + 1)[:, None]).astype("f4")


def _log_densities(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(k, points): each Gaussian's log density, with its share, as fitted to `members`."""
    n, directions = points.shape
    sizes = members.sum(axis=1) + 1e-6
    offsets = points - (members @ points / sizes[:, None])[:, None]
    scatter = ((offsets * members[:, :, None]).mT @ offsets).astype(float)
    prior = PRIOR_ROWS * directions
    covariance = (scatter + prior * scatter.sum(axis=0) / n) / (sizes + prior)[:, None, None]
    whitening = np.linalg.inv(np.linalg.cholesky(covariance + RIDGE * np.eye(directions)))
    white = offsets @ whitening.mT.astype("f4")
    constant = np.log(sizes / n) + np.log(np.linalg.diagonal(whitening)).sum(axis=1)
    return constant.astype("f4")[:, None] - np.vecdot(white, white) / 2
