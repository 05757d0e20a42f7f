"""Which extreme cells are readings: faults are scattered and strike alone, but a class is dense."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

EXTREME = 3.5  # in units of a column's scale
WINDOW = 3  # scales, within which the cells of a class lie together
LEAST_ROWS = 7  # in such a window


class Extremes(NamedTuple):
    """Where the m standardised features have extreme cells that are no faults."""

    ranges: np.ndarray  # (2, 2, m) from and to, in the high and in the low tail; NaN for none
    density: np.ndarray  # (2, m) a range's share of the rows, for each scale; inf if it is apart
    tails: np.ndarray  # (t,) those of the m high and m low tails that have partners
    partners: np.ndarray  # (t, t) bool: the tails that rows reach together

    def genuine(self, z: np.ndarray, fault_density: np.ndarray | float = 0) -> np.ndarray:
        """(rows, m) bool: extreme cells in a range far denser than faults, or with partners."""
        genuine = np.zeros(z.shape, bool)
        for (low, high), dense in zip(self.ranges, self.density > 4 * fault_density, strict=True):
            if dense.any():
                genuine |= (z >= np.where(dense, low, np.nan)) & (z <= high)
        if len(self.tails):
            m, partners = z.shape[1], self.partners.astype("f4")
            reached = z[:, self.tails % m] * np.where(self.tails < m, 1, -1).astype("f4") > EXTREME
            rows, tails = np.nonzero(reached & (reached @ partners > partners.sum(axis=0) / 2))
            genuine[rows, self.tails[tails] % m] = True
        return genuine

    def of(self, kept: np.ndarray) -> "Extremes":
        """The same for the (m,) bool columns alone."""
        both = np.tile(kept, 2)
        partners = self.partners & np.outer(both[self.tails], both[self.tails])
        left = partners.any(axis=0)
        tails = (np.cumsum(both) - 1)[self.tails[left]]
        return Extremes(
            self.ranges[:, :, kept], self.density[:, kept], tails, partners[np.ix_(left, left)]
        )

    def with_bursts(self, reach: np.ndarray) -> "Extremes":
        """Also genuine are the cells from 0 to the (m,) reach, where that is not NaN."""
        ranges, density, bursty = self.ranges.copy(), self.density.copy(), np.isfinite(reach)
        ranges[0, :, bursty] = np.column_stack([0 * reach, np.fmax(reach, ranges[0, 1])])[bursty]
        density[0, bursty] = np.maximum(density[0, bursty], 1e9)
        return self._replace(ranges=ranges, density=density)

    @property
    def apart(self) -> np.ndarray:
        """(m,) bool: the columns with a dense range that is no mere tail of their other cells."""
        return np.isinf(self.density).any(axis=0)


def find_extremes(
    sample: np.ndarray, rows: np.ndarray, columns: np.ndarray, z: np.ndarray, n_rows: int
) -> Extremes:
    """Learn from (rows, m) z-scores, and from every extreme cell of the table: z at rows, columns.

    A small class of a large table may have no row in the sample, so dense ranges need them all.
    """
    m = sample.shape[1]
    tails, partners = _shared_tails(sample)
    ranges, density = np.full((2, 2, m), np.nan, "f4"), np.zeros((2, m))
    if not len(z):
        return Extremes(ranges, density, tails, partners)
    places = np.floor(abs(z) - EXTREME).astype(int)
    bins = places.max() + 1
    counts = np.bincount((columns + m * (z < 0)) * bins + places, minlength=2 * m * bins)
    counts = counts.reshape(2, m, bins)
    windows = ndimage.convolve1d(counts, np.ones(WINDOW, int), mode="constant")

    # Scattered faults would fill a column's range evenly, and strike all columns about as often.
    span = 2 * EXTREME + ((counts > 0) * np.arange(1, bins + 1)).max(axis=2).sum(axis=0)
    even = counts.sum(axis=(0, 2)) * WINDOW / span
    least = _least_count(windows.max(axis=(0, 2)), rows, columns, n_rows)
    dense = (windows >= least) & (windows > 2.5 * even[:, None])
    for side, column in np.argwhere(dense.any(axis=2)):
        found, own = np.flatnonzero(dense[side, column]), counts[side, column]
        ends = max(0, found[0] - WINDOW), found[-1] + WINDOW + 1  # with their thin edges
        peak = own.argmax()
        apart = own[: peak + 1].min() < 0.2 * own[peak] - 1 or not own[0]
        density[side, column] = np.inf if apart else own[: ends[1]].sum() / ends[1] / n_rows
        ranges[side, :, column] = np.sort((1 - 2 * side) * (EXTREME + np.array(ends)))
    return Extremes(ranges, density, tails, partners)


def crowded(rows: np.ndarray, columns: np.ndarray, x: np.ndarray, span: np.ndarray) -> np.ndarray:
    """Which distrusted cells lie closer together than faults would, by the test of the extremes.

    Equal readings count once: a class varies, and a sensor that stuck does not.

    Args:
        x, span: The cells at `rows` and `columns`, and the (m,) columns' ranges, in usual errors.
    """
    keys = x + columns * (np.ptp(x) + 4 * WINDOW)
    distinct = np.unique(keys)
    counts = np.diff(np.searchsorted(distinct, keys[:, None] + [-WINDOW, WINDOW]))[:, 0]
    np.maximum.at(peaks := np.zeros(len(span)), columns, counts)
    even = (np.bincount(columns, minlength=len(span)) * 2 * WINDOW / span)[columns]
    return (counts >= _least_count(peaks, rows, columns, rows.max() + 1)) & (counts > 2.5 * even)


def _least_count(peaks: np.ndarray, rows: np.ndarray, columns: np.ndarray, n_rows: int) -> float:
    """In a window, for a class: well above the usual column's peak, if that is chance."""
    usual = np.sort(peaks)[(len(peaks) - 1) // 2] * _strike_independently(rows, columns, n_rows)
    return float(LEAST_ROWS + usual + 4 * usual**0.5)


def _strike_independently(rows: np.ndarray, columns: np.ndarray, n_rows: int) -> bool:
    """Whether extreme cells share rows about as often as chance has it.

    Those of one class do so far more often, and those of classes with a column each never do.
    """
    in_row, in_column = np.bincount(rows), np.bincount(columns).astype(float)
    expected = (in_column.sum() ** 2 - (in_column**2).sum()) / n_rows
    return bool(0.4 * expected < (in_row * (in_row - 1)).sum() < 4 * expected + 4)


def _shared_tails(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of tails that share rows far more often than independent faults would."""
    extreme = np.hstack([z > EXTREME, z < -EXTREME])
    tails = np.flatnonzero(extreme.sum(axis=0) >= 4)
    reached = extreme[:, tails].astype("f4")
    together = reached.T @ reached
    counts = together.diagonal()
    expected = np.outer(counts, counts) / len(z)
    shared = together >= np.maximum(3 * expected + 4, 0.2 * np.maximum.outer(counts, counts))
    np.fill_diagonal(shared, False)
    return tails, shared
