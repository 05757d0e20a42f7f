"""How strongly, and how surely, a table's columns depend on each other. NaN marks a gap."""

from itertools import combinations

import numpy as np
import scipy
from scipy import special
from scipy.spatial import KDTree

from fluxplex.compiled import kernel

CROWDING_ROWS = 600


def quantile_ranks(cells: np.ndarray) -> np.ndarray:
    """Each cell's place in its column, between 0 and 1; ties share their middle."""
    gaps = np.isnan(cells)
    ranks = scipy.stats.rankdata(np.where(gaps, np.inf, cells).T, axis=1).T
    return np.where(gaps, np.nan, (ranks - 0.5) / np.maximum((~gaps).sum(axis=0), 1))


def mutual_information(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eq. 16 in nats, less its small-sample bias, and the G-test's p-value: (n, n) each.

    Columns are cut into 3 to 8 quantile bins, and each pair uses the rows that have both.
    """
    bins = int(np.clip(np.sqrt(len(ranks) / 10), 3, 8))
    binned = np.nan_to_num(ranks.T * bins, nan=bins).astype(np.uint8, order="C")
    counts = np.arange(len(ranks) + 1.0)
    information, g, freedom = _g_statistics(binned, bins, special.xlogy(counts, counts))
    return information, _chi_squared_tail(freedom, g)


def correlation_p_values(scores: np.ndarray) -> np.ndarray:
    """(n, n): the chance of each pair's correlation if the two columns were independent."""
    centred = np.nan_to_num(scores - np.nanmean(scores, axis=0)).astype("f4")
    squares = centred**2
    statistic = (centred.T @ centred) ** 2 / (squares.T @ squares + 1e-12)
    np.fill_diagonal(statistic, 0)
    return _chi_squared_tail(np.broadcast_to(np.float32(1), statistic.shape), statistic)


def crowding_p_values(ranks: np.ndarray, seed: int) -> np.ndarray:
    """(n, n): the chance that independent columns would leave their rows as close to each other.

    This is Kozachenko and Leonenko's entropy of each pair's ranks, on a torus. It sees thin shapes,
    such as spirals, that fill every bin. Its cost suits a few columns only.
    """
    rng, p_values = np.random.default_rng(seed), np.ones((ranks.shape[1],) * 2)
    for a, b in combinations(range(ranks.shape[1]), 2):
        pair = ranks[:CROWDING_ROWS, [a, b]]
        if (rows := len(pair := pair[~np.isnan(pair).any(axis=1)])) >= 30:
            pair = (pair + 1e-9 * rng.random(pair.shape)).argsort(axis=0).argsort(axis=0) / rows
            radii = KDTree(pair, boxsize=1).query(pair, [4])[0]  # the third other row
            entropy = np.log(np.pi * radii**2 * rows).mean() - special.digamma(3)
            p_values[a, b] = p_values[b, a] = special.ndtr(entropy * np.sqrt(rows / 0.6))
    return p_values


def _chi_squared_tail(freedom: np.ndarray, statistic: np.ndarray) -> np.ndarray:
    """The p-values, but 1 for those over about 0.03, which no test here would look at."""
    p_values = np.ones(statistic.shape, "f4")
    small = (freedom > 0) & (statistic > freedom + 3 * np.sqrt(freedom))
    p_values[small] = special.chdtrc(freedom[small], statistic[small])
    return p_values


@kernel(nogil=True)
def _g_statistics(
    binned: np.ndarray, bins: int, xlogx: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Information, G and its degrees of freedom, from (n, rows) bins; bin `bins` is a gap."""
    n = len(binned)
    information = np.zeros((n, n))
    g, freedom = np.zeros((n, n), np.float32), np.zeros((n, n), np.float32)
    joint = np.zeros(256, np.uint32)
    for a in range(n):
        first = binned[a] * np.uint8(16)
        for b in range(a):
            second = binned[b]
            joint[: 16 * bins] = 0
            for row in range(len(first)):
                joint[np.uint8(first[row] + second[row])] += 1
            half, total, first_bins, second_bins = 0.0, 0, -1, -1
            for i in range(bins):
                across, down = 0, 0
                for j in range(bins):
                    half += xlogx[joint[16 * i + j]]
                    across += joint[16 * i + j]
                    down += joint[16 * j + i]
                half -= xlogx[across] + xlogx[down]
                total += across
                first_bins += across > 0
                second_bins += down > 0
            if total:
                statistic, degrees = 2 * (half + xlogx[total]), first_bins * second_bins
                g[a, b] = g[b, a] = statistic
                freedom[a, b] = freedom[b, a] = degrees
                information[a, b] = information[b, a] = max(statistic - degrees, 0) / (2 * total)
    return information, g, freedom
