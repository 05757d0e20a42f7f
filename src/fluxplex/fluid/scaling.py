"""Robust z-scores, in which a long tail of sound readings is no longer extreme."""

from typing import NamedTuple

import numpy as np

from fluxplex.fluid.structure import column_quantiles, has_two_modes

LINEAR_RANGE = 30  # scales, beyond which z-scores grow as a logarithm; it tames codes like -9999
LARGEST_BURST = 100  # times a column's usual one


class Scaling(NamedTuple):
    """Of m columns. On the side that `skew` points to, u = x − centre is log(1 + skew u) / skew."""

    centre: np.ndarray  # (m,) the median
    scale: np.ndarray  # (m,) a robust standard deviation, after that logarithm
    skew: np.ndarray  # (m,) 0 for a column that is left as it is

    def of(self, columns: np.ndarray) -> "Scaling":
        return Scaling(*(part[columns] for part in self))

    def standardise(self, cells: np.ndarray) -> np.ndarray:
        """(..., m) float32 z-scores; NaN for gaps."""
        z = _on_long_side(np.log1p, cells - self.centre, self.skew)
        z *= 1 / (LINEAR_RANGE * self.scale)
        z = np.clip(z, -1e9, 1e9, out=z).astype("f4", order="C")
        z[np.isinf(cells)] = np.nan
        return LINEAR_RANGE * np.arcsinh(z, out=z)

    def restore(self, z: np.ndarray) -> np.ndarray:
        offsets = LINEAR_RANGE * self.scale * np.sinh(z / LINEAR_RANGE)
        with np.errstate(over="ignore"):
            return self.centre + _on_long_side(np.expm1, offsets, self.skew)


def fit_scaling(
    ordered: np.ndarray, discrete: np.ndarray, ratio: float
) -> tuple[Scaling, np.ndarray]:
    """Learn from (rows, m) columns that are sorted, their gaps last.

    A column with one mode is skewed if one of its outer deciles lies `ratio` times as far from the
    median as the other. Its skew is then that of the shifted log-normal through these three. One
    that mostly rests on its least value, like rain, has bursts: its skew is 1 over their median.

    Returns:
        The scaling, and the (m,) z-score up to which a cell is a burst, or NaN for none.
    """
    centre = column_quantiles(ordered, [0.5])[0]
    offsets, skew, reach = ordered - centre, np.zeros(len(centre)), np.full(len(centre), np.nan)
    if np.isfinite(ratio):
        below, above = abs(column_quantiles(offsets, [0.1, 0.9]))
        long = np.maximum(below, above)
        short = np.maximum(np.minimum(below, above), long / 8)
        skewed = np.flatnonzero((long > ratio * short) & (short > 1e-150) & ~discrete)
        if len(skewed):
            skewed = skewed[~has_two_modes(offsets[:, skewed] / long[skewed])]
        skew[skewed] = np.sign(above - below)[skewed] * (1 / short[skewed] - 1 / long[skewed])
        for column in np.flatnonzero(offsets[0] == 0):
            bursts = offsets[offsets[:, column] > 1e-150, column]
            if len(bursts) >= 7 and len(np.unique(bursts)) > 3:
                skew[column] = 1 / np.median(bursts)
                reach[column] = centre[column] + LARGEST_BURST / skew[column]
    scaling = Scaling(centre, _scale(_on_long_side(np.log1p, offsets, skew)), skew)
    return scaling, scaling.standardise(reach)


def _on_long_side(function: np.ufunc, offsets: np.ndarray, skew: np.ndarray) -> np.ndarray:
    """In place."""
    if len(skewed := np.flatnonzero(skew)):
        own, rate = offsets[..., skewed], skew[skewed]
        far = np.maximum(own * rate, 0)
        offsets[..., skewed] = np.where(far > 0, function(far) / rate, own)
    return offsets


def _scale(ordered: np.ndarray) -> np.ndarray:
    """A standard deviation that a tenth of wild cells on each side cannot move."""
    low, high = column_quantiles(ordered, [0.1, 0.9])
    reach = np.where(high > low, 10 * (high - low), 1e150)
    tamed = np.nanstd(np.clip(ordered, -reach, reach), axis=0)
    return np.maximum((high - low) / 2.563, 0.2 * tamed + 1e-150)
