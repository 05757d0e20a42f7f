"""What each community is: its mean of each feature, and the features that set it apart."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

SMALLEST_EFFECT = 0.5  # standard deviations: Cohen's "medium"


class Distinction(NamedTuple):
    feature: int
    mean: float
    elsewhere: float  # the mean of all other communities' rows


class Profiles:
    """The moments of k communities in n features, gathered block by block. Gaps are skipped."""

    def __init__(self, k: int, centre: np.ndarray) -> None:
        """`centre` is any (n,) row near the cells, which keeps their squares from cancelling."""
        digits, exponents = np.frexp(centre)  # few bits, so that a mean of zeros is exactly 0
        self.centre, self.sizes = (
            np.ldexp(digits.astype("f4"), exponents, dtype=float),
            np.zeros(k, int),
        )
        self._moments = np.zeros((3, k, len(centre)))

    def add(self, cells: np.ndarray, labels: np.ndarray) -> None:
        """Rows with the label -1 are left out."""
        k, starts = len(self.sizes), np.arange(len(labels) + 1)
        members = sparse.csc_array((np.ones(len(labels)), labels + 1, starts), (k + 1, len(labels)))
        self.sizes += (sizes := np.bincount(labels + 1, minlength=k + 1)[1:])
        offsets = np.subtract(cells, self.centre, order="C")
        self._moments[0] += sizes[:, None]
        if (gaps := ~np.isfinite(offsets)).any():
            offsets[gaps] = 0
            self._moments[0] -= (members @ gaps)[1:]
        self._moments[1] += (members @ offsets)[1:]
        with np.errstate(over="ignore"):
            self._moments[2] += (members @ np.square(offsets, out=offsets))[1:]

    @property
    def means(self) -> np.ndarray:
        """(k, n) in the cells' own units; NaN where a community has no reading."""
        return self.centre + _mean_and_variance(self._moments)[0]

    @property
    def z_scores(self) -> np.ndarray:
        """(k, n): each mean in standard deviations of all rows, from their mean."""
        mean, variance = _mean_and_variance(self._moments.sum(axis=1))
        return _ratio(_mean_and_variance(self._moments)[0] - mean, variance)

    def distinctions(self, most: int = 3) -> list[list[Distinction]]:
        """For each community, the features with the largest Cohen's d against all the others."""
        mean, variance = _mean_and_variance(self._moments)
        with np.errstate(invalid="ignore"):
            others = self._moments.sum(axis=1, keepdims=True) - self._moments
        rest, rest_variance = _mean_and_variance(others)
        effects = abs(_ratio(mean - rest, (variance + rest_variance) / 2))
        mean, rest = mean + self.centre, rest + self.centre
        return [
            [
                Distinction(int(feature), float(mean[own, feature]), float(rest[own, feature]))
                for feature in np.argsort(-effect, kind="stable")[:most]
                if effect[feature] >= SMALLEST_EFFECT
            ]
            for own, effect in enumerate(effects)
        ]


def _mean_and_variance(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(all="ignore"):
        mean = moments[1] / moments[0]
        return mean, np.maximum(moments[2] / moments[0] - mean**2, 0)


def _ratio(difference: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """In standard deviations, up to 1,000 for a feature that is constant on either side."""
    with np.errstate(all="ignore"):
        ratio = np.nan_to_num(difference / np.sqrt(variance + 1e-6 * difference**2))
    return np.where(abs(difference) > 1e-300, ratio, 0)
