"""Tests that tell classes from noise. All take (rows, m) z-scores, with NaN for gaps and faults."""

import numpy as np
import scipy

from fluxplex.fluid.components import principal_axes

LEVEL = 0.002  # the chance that any column of pure noise is given two modes
FEW_ROWS = 200  # under this, only the plainest departures from a Gaussian can be seen


def column_quantiles(ordered: np.ndarray, shares: list[float]) -> np.ndarray:
    """(shares, m) from columns that are sorted, their gaps last. `nanquantile` loops in Python."""
    places = np.outer(shares, np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0))
    low, high = (np.take_along_axis(ordered, f(places).astype(int), 0) for f in (np.floor, np.ceil))
    return low + (places % 1) * (high - low)


def has_two_modes(z: np.ndarray) -> np.ndarray:
    """(m,) bool: the columns with a valley in their histogram, or a gap too wide for chance."""
    ordered, level = np.sort(z, axis=0), LEVEL / z.shape[1]
    found = _has_gap(ordered, level)
    for low, high in column_quantiles(ordered, [0.05, 0.95, 0, 1]).reshape(2, 2, -1):
        bins = np.floor((z - low) / ((high - low) * 1.0001 + 1e-12) * 12)
        inside = (bins >= 0) & (bins < 12)
        places = (bins + 12 * np.arange(z.shape[1]))[inside].astype(int)
        counts = np.bincount(places, minlength=12 * z.shape[1]).reshape(-1, 12).T
        peak = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        sure = peak - counts > -scipy.special.ndtri(level) * np.sqrt(peak + counts)
        found |= (sure & (counts < 0.25 * peak)).any(axis=0)
    return found


def has_faint_classes(z: np.ndarray, seed: int) -> bool:
    """Whether many columns together show what no two of them do, such as a few small classes."""
    centred = _centred(z)
    centred /= centred.std(axis=0) + 1e-9
    variances, axes = principal_axes(centred, 20)
    chance = (1 + np.sqrt(z.shape[1] / len(z))) ** 2  # Marchenko and Pastur (1967)
    telling = centred @ axes[:, variances > 1.2 * chance]
    if not telling.size:
        return False
    return (
        any(has_two_modes(telling)) or not is_gaussian(telling) or hides_two_classes(telling, seed)
    )


def is_gaussian(z: np.ndarray) -> bool:
    """Whether columns that depend on each other look like one Gaussian: no communities."""
    if _abnormality(z) < 0.01 / z.shape[1]:
        return False
    return not (_abnormality(_whitened(z, 3)) < 0.003 or _has_odd_radii(z))


def hides_two_classes(z: np.ndarray, seed: int) -> bool:
    """Whether what looks like one Gaussian is two, apart along a direction that varies little.

    The BIC decides between one Gaussian and two with one covariance, fitted from eight starts.
    """
    white = _whitened(z, min(20, max(1, len(z) // 10))).astype(float)
    rows, d = white.shape
    scatter = white.T @ white / rows + 1e-3 * np.eye(d)
    white = white @ np.linalg.inv(np.linalg.cholesky(scatter)).T
    starts = np.hstack([np.eye(d)[:, :2], np.random.default_rng(seed).normal(size=(d, 6))])
    second = 1.0 * (white @ starts > 0)
    for _ in range(100):  # EM; with white points, the covariance is I less a term of rank one
        share = np.clip(second.mean(axis=0), 0.5 / rows, 1 - 0.5 / rows)
        step = white.T @ second / (rows * share * (1 - share))
        length = (step**2).sum(axis=0)
        within = np.maximum(1 - share * (1 - share) * length, 1e-6)
        along = white @ step
        odds = (along + (share - 0.5) * length) / within + scipy.special.logit(share)
        second = scipy.special.expit(odds)
    first = (along**2 - (along + share * length) ** 2 / within) / (2 * length + 1e-12)
    gain = (first + np.logaddexp(0, odds) + np.log(1 - share) - np.log(within) / 2).sum(axis=0)
    return bool(2 * gain.max() > (d + 1) * np.log(max(rows, FEW_ROWS)))


def _has_gap(ordered: np.ndarray, level: float) -> np.ndarray:
    """Where the density is flat, a spacing takes the share g of itself and the j on each side with
    a chance of (1 − g)^2j. This needs far fewer rows than a histogram does."""
    found, spacings = np.zeros(ordered.shape[1], bool), np.diff(ordered, axis=0)
    ties = np.cumsum(np.pad(spacings == 0, [(1, 0), (0, 0)]), axis=0)
    for j in (2, 4, 8):
        if len(spacings) > 2 * j:
            width = ordered[2 * j + 1 :] - ordered[: -2 * j - 1]
            least = 1 - (level / 3 / len(width)) ** (0.5 / j)
            untied = ties[2 * j + 1 :] == ties[: -2 * j - 1]
            found |= (untied & (spacings[j:-j] > least * width)).any(axis=0)
    return found


def _abnormality(z: np.ndarray) -> float:
    """The least p-value of D'Agostino and Pearson's test among the columns that are long enough.

    It is slow, so it looks only at the flattest column and at the worst by Jarque and Bera.
    """
    centred, seen = _centred(z).astype(float), np.maximum((~np.isnan(z)).sum(axis=0), 1)
    squares = centred**2
    variance = squares.sum(axis=0) / seen + 1e-12
    skew = np.vecdot(squares.T, centred.T) / seen / variance**1.5
    excess = np.vecdot(squares.T, squares.T) / seen / variance**2 - 3
    testable, least = (seen >= 20) & (variance > 1e-9), 1.0
    oddness = testable * seen * np.array([skew**2 + excess**2 / 4, -excess])
    for column in dict.fromkeys(oddness.argmax(axis=1)):
        if testable[column] and least > 1e-7:
            own = z[~np.isnan(z[:, column]), column].astype(float)
            least = min(least, np.nan_to_num(scipy.stats.normaltest(own).pvalue))
    return least


def _centred(z: np.ndarray) -> np.ndarray:
    return np.nan_to_num(z - np.nansum(z, axis=0) / np.maximum((~np.isnan(z)).sum(axis=0), 1))


def _whitened(z: np.ndarray, count: int) -> np.ndarray:
    """The leading principal components, at about unit variance; of the whole rows, if most are."""
    whole = ~np.isnan(z).any(axis=1)
    z = z[whole] if whole.mean() > 0.7 else z
    variances, axes = principal_axes(centred := _centred(z), count)
    return centred @ (axes / np.sqrt(variances + 1e-3))


def _has_odd_radii(z: np.ndarray) -> bool:
    """Whether the complete rows' Mahalanobis distances are no Gaussian's, as in nested shells."""
    rows = z[~np.isnan(z).any(axis=1)]
    if len(rows) < max(FEW_ROWS, 20 * z.shape[1]):
        return False
    squares = len(rows) * (scipy.linalg.orth(rows - rows.mean(axis=0), 1e-3) ** 2).sum(axis=1)
    return scipy.stats.kstest(squares, "chi2", (squares.mean(),)).pvalue < 1e-4
