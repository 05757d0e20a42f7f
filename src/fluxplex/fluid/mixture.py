"""Gaussian models of communities, for those that touch and differ in spread or shape.

scikit-learn's mixtures cannot shrink each covariance towards the pooled one, without which a
community of a few dozen rows in 20 directions fits itself perfectly and never lets a row go.
"""

import numpy as np
from scipy import sparse, special

from fluxplex.fluid.partition import compact

PRIOR_ROWS = 4  # the pooled covariance counts as this many rows for each direction
RIDGE = 0.01
STEPS = 60
DIRECTIONS = 20
COHESION = 0.001  # times the nodes: the log odds of a community that holds all of one's neighbours


class Mixture:
    """One Gaussian for each community, over the graph's leading directions.

    A log density is linear in the products of a point's coordinates, and so is a Gaussian's fit.
    With those products kept, each half of a step is one matrix product.
    """

    def __init__(self, points: np.ndarray, affinity: sparse.csr_array) -> None:
        leading = points[:, :DIRECTIONS]
        scaled = leading / (leading.std(axis=0) + 0.1)  # one with next to no spread stays so
        self.directions = scaled.shape[1]
        self._pairs = first, second = np.triu_indices(self.directions + 1)
        extended = np.vstack([np.ones(len(scaled)), scaled.T], dtype="f4")
        self._products = extended[first] * extended[second]
        self._walk = sparse.csr_array(affinity / affinity.sum(axis=1)[:, None], dtype="f4")

    def refine(self, labels: np.ndarray) -> np.ndarray:
        """The labels after expectation-maximisation, in which a node's neighbours have a say.

        The more nodes there are, the surer the graph is, and the less the Gaussians overrule it.
        """
        members, cohesion = _one_hot(labels), COHESION * len(labels)
        for _ in range(STEPS):
            odds = self._log_densities(members) + cohesion * (self._walk @ members.T).T
            before, members = members, special.softmax(odds, axis=0)
            members[members < 1e-6] = 0  # denormal numbers are slow
            if abs(members - before).sum() < 0.002 * len(labels):
                break
        return compact(members.argmax(axis=0))

    def log_likelihood(self, labels: np.ndarray) -> float:
        """The mean over the points, up to a constant."""
        return special.logsumexp(self._log_densities(_one_hot(labels)), axis=0).mean()

    def _log_densities(self, members: np.ndarray) -> np.ndarray:
        """(k, points): each Gaussian's log density, with its share, as fitted to `members`."""
        (k, n), d, (first, second) = members.shape, self.directions, self._pairs
        moments = np.empty((k, d + 1, d + 1))
        moments[:, first, second] = moments[:, second, first] = members @ self._products.T
        sizes = moments[:, :1, :1] + 1e-6
        means = moments[:, 1:, :1] / sizes
        scatter = moments[:, 1:, 1:] - sizes * means * means.mT
        prior = PRIOR_ROWS * d
        covariance = (scatter + prior * scatter.sum(axis=0) / n) / (sizes + prior)
        whitening = np.linalg.inv(np.linalg.cholesky(covariance + RIDGE * np.eye(d)))
        affine = np.concatenate([-whitening @ means, whitening], axis=2)
        terms = (affine.mT @ affine)[:, first, second] * np.where(first == second, -0.5, -1)
        terms[:, 0] += np.log(sizes.ravel() / n) + np.log(np.linalg.diagonal(whitening)).sum(axis=1)
        return terms.astype("f4") @ self._products


def _one_hot(labels: np.ndarray) -> np.ndarray:
    return (labels == np.arange(labels.max() + 1)[:, None]).astype("f4")
