"""How strongly, and how surely, a table's columns depend on each other. NaN marks a gap."""

import numpy as np
import scipy
from scipy import special


def quantile_ranks(cells: np.ndarray) -> np.ndarray:
    """Each cell's place in its column, between 0 and 1; ties share their middle."""
    ranks = scipy.stats.rankdata(cells, axis=0, nan_policy="omit")
    return (ranks - 0.5) / np.maximum((~np.isnan(cells)).sum(axis=0), 1)


def mutual_information(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eq. 16 in nats, less its small-sample bias, and the G-test's p-value: (n, n) each.

    Columns are cut into 3 to 8 quantile bins, and each pair uses the rows that have both.
    """
    rows, n = ranks.shape
    bins = int(np.clip(np.sqrt(rows / 10), 3, 8))
    members = (np.floor(ranks * bins)[:, :, None] == np.arange(bins)).reshape(rows, -1).astype("f4")
    information, p_values = np.empty((2, n, n))
    for start in range(0, n, 128):  # all joint counts at once would take 64 n² numbers
        block = slice(start, start + 128)
        joint = members[:, start * bins : block.stop * bins].T @ members
        joint = joint.reshape(-1, bins, n, bins).transpose(0, 2, 1, 3)
        first, second = joint.sum(axis=3), joint.sum(axis=2)
        total = first.sum(axis=2, keepdims=True)
        g = 2 * (_xlogx(joint).sum(axis=2) - _xlogx(first) - _xlogx(second) + _xlogx(total))
        freedom = np.prod([np.maximum((x > 0).sum(axis=2) - 1, 0) for x in (first, second)], axis=0)
        information[block] = np.maximum(g - freedom, 0) / (2 * np.maximum(total[..., 0], 1))
        p_values[block] = np.where(freedom, special.chdtrc(freedom, np.maximum(g, 0)), 1)
    np.fill_diagonal(information, 0)
    np.fill_diagonal(p_values, 1)
    return information, p_values


def correlation_p_values(scores: np.ndarray) -> np.ndarray:
    """(n, n): the chance of each pair's correlation if the two columns were independent."""
    centred = np.nan_to_num(scores - np.nanmean(scores, axis=0))
    variance = (centred**2).T @ centred**2
    p_values = special.chdtrc(1, (centred.T @ centred) ** 2 / (variance + 1e-12))
    np.fill_diagonal(p_values, 1)
    return p_values


def _xlogx(counts: np.ndarray) -> np.ndarray:
    return (counts * np.log(np.maximum(counts, 1), dtype=float)).sum(axis=-1)
