"""A Gaussian mixture model (GMM), for communities that touch and differ in spread or shape.

scikit-learn's mixtures cannot shrink each covariance towards the pooled one, without which a
community of a few dozen rows in 20 directions fits itself perfectly and never lets a row go.
"""

import numpy as np
from scipy import sparse

PRIOR_ROWS = 4  # the pooled covariance counts as this many rows for each direction
RIDGE = 0.01  # of each direction's variance
DIRECTIONS = 16


class Mixture:
    """One Gaussian for each community, over the leading directions of (nodes, directions) points.

    A log density is linear in the products of a point's coordinates, and so is a Gaussian's fit.
    With those products kept, each half of a step is one matrix product, for all cuts at once.
    """

    def __init__(self, points: np.ndarray, affinity: sparse.csr_array) -> None:
        leading = points[:, :DIRECTIONS]
        scaled = leading / (leading.std(axis=0) + 0.1)  # one with next to no spread stays so
        self.directions = scaled.shape[1]
        self._pairs = first, second = np.triu_indices(self.directions + 1)
        extended = np.vstack([np.ones(len(scaled)), scaled.T], dtype="f4")
        self._products = extended[first] * extended[second]
        shares = affinity.data / np.repeat(affinity.sum(axis=1), np.diff(affinity.indptr))
        self._walk = sparse.csr_array((shares.astype("f4"), affinity.indices, affinity.indptr))

    def refine(self, cuts: np.ndarray, cohesion: float, steps: int) -> np.ndarray:
        """(cuts, nodes) labels after EM. A cut that would lose a community stays as it is.

        Args:
            cohesion: The log odds of a community that holds all of a node's neighbours.
        """
        posterior = _one_hot(cuts)
        for _ in range(steps):
            odds = self._log_densities(posterior)
            if cohesion:
                flat = posterior.reshape(-1, cuts.shape[1])
                odds += cohesion * (self._walk @ flat.T).T.reshape(odds.shape)
            odds -= odds.max(axis=1, keepdims=True)
            before, posterior = posterior, np.exp(np.maximum(odds, -25))  # no slow denormals
            posterior /= posterior.sum(axis=1, keepdims=True)
            if abs(posterior - before).sum() < 0.004 * cuts.size:
                break
        refined = posterior.argmax(axis=1).astype(np.int32)
        whole = _one_hot(refined, cuts.max()).max(axis=2).min(axis=1, keepdims=True)
        return np.where(whole, refined, cuts)

    def log_likelihood(self, cuts: np.ndarray) -> np.ndarray:
        """(cuts,): the mean over the points, up to a constant."""
        odds = self._log_densities(_one_hot(cuts))
        top = odds.max(axis=1, keepdims=True)
        return (top[:, 0] + np.log(np.exp(np.maximum(odds - top, -25)).sum(axis=1))).mean(axis=1)

    def _log_densities(self, posterior: np.ndarray) -> np.ndarray:
        """(cuts, k, nodes): each Gaussian's log density and share, as fitted to `posterior`."""
        (cuts, k, n), d, (first, second) = posterior.shape, self.directions, self._pairs
        moments = np.empty((cuts, k, d + 1, d + 1))
        sums = (posterior.reshape(-1, n) @ self._products.T).reshape(cuts, k, -1)
        moments[..., first, second] = moments[..., second, first] = sums
        sizes = moments[..., :1, :1] + 1e-6
        means = moments[..., 1:, :1] / sizes
        scatter = moments[..., 1:, 1:] - sizes * means * means.mT
        prior = PRIOR_ROWS * d
        covariance = (scatter + prior / n * scatter.sum(axis=1, keepdims=True)) / (sizes + prior)
        covariance += RIDGE * np.eye(d)
        precision = np.linalg.inv(covariance)
        linear = precision @ means
        constant = 2 * np.log(sizes / n) - means.mT @ linear
        constant[..., 0, 0] -= np.linalg.slogdet(covariance)[1]
        moments[..., :1, :1], moments[..., :1, 1:], moments[..., 1:, 1:] = (
            constant,
            linear.mT,
            -precision,
        )
        terms = moments[..., first, second] * np.where(first == second, 0.5, 1)
        return (terms.reshape(cuts * k, -1).astype("f4") @ self._products).reshape(cuts, k, n)


def _one_hot(cuts: np.ndarray, last: int | None = None) -> np.ndarray:
    """(cuts, k, nodes)"""
    return (cuts[:, None] == np.arange((last or cuts.max()) + 1)[:, None]).astype("f4")
