"""Tests that tell classes from noise."""

import warnings

import numpy as np
import scipy

from fluxplex.fluid.threads import serial_libraries

FEW_ROWS = 200  # under this, a mixture cannot be told from one Gaussian


def valleys(counts: np.ndarray, depth: float, errors: float) -> np.ndarray:
    """The bins under `depth` times the peaks on both sides, by that many standard errors."""
    peak = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return (counts < depth * peak) & (peak - counts > errors * np.sqrt(peak + counts))


def has_valley(column: np.ndarray, least_share: float, n_columns: int) -> bool:
    """Whether the column has two modes, each with at least that share of its cells."""
    column = column[~np.isnan(column)]
    errors = -scipy.special.ndtri(0.002 / n_columns)  # any of them could dip by chance
    for reach in (np.quantile(column, [0.05, 0.95]), np.quantile(column, [0, 1])):
        counts = np.histogram(column, 12, tuple(reach))[0]
        below = np.cumsum(counts) / max(counts.sum(), 1)
        if (valleys(counts, 0.25, errors) & (np.minimum(below, 1 - below) >= least_share)).any():
            return True
    return False


def has_faint_classes(tamed: np.ndarray, seed: int) -> bool:
    """Whether many columns together show what no two of them do, such as a few small classes."""
    if len(tamed) < FEW_ROWS:
        return False
    tamed = np.nan_to_num(tamed - np.nanmean(tamed, axis=0))
    tamed /= tamed.std(axis=0) + 1e-9
    variances, axes = np.linalg.eigh(tamed.T @ tamed / len(tamed))
    chance = (1 + np.sqrt(tamed.shape[1] / len(tamed))) ** 2  # Marchenko-Pastur
    telling = tamed @ axes[:, variances > 1.2 * chance]
    return bool(telling.size) and (not is_gaussian(telling) or hides_two_classes(telling, seed))


def is_gaussian(block: np.ndarray) -> bool:
    """Whether columns that depend on each other look like one Gaussian: no communities."""
    if len(block) < FEW_ROWS or (~np.isnan(block)).sum(axis=0).min() < 20:
        return False
    if scipy.stats.normaltest(block, nan_policy="omit").pvalue.min() < 0.01 / block.shape[1]:
        return False
    leading = _whitened(block)[:, -3:]
    return not (scipy.stats.normaltest(leading).pvalue.min() < 0.003 or _has_odd_radii(block))


def hides_two_classes(block: np.ndarray, seed: int) -> bool:
    """Whether what looks like one Gaussian is two, apart along a direction that varies little."""
    from sklearn.exceptions import ConvergenceWarning  # slow to import, and seldom needed
    from sklearn.mixture import GaussianMixture

    white = _whitened(block)[:, -20:]
    two = GaussianMixture(2, covariance_type="tied", n_init=8, tol=1e-4, random_state=seed)
    with serial_libraries(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return two.fit(white).bic(white) < GaussianMixture(1).fit(white).bic(white)


def _whitened(block: np.ndarray) -> np.ndarray:
    """The principal components at about unit variance, the leading one last."""
    centred = np.nan_to_num(block - np.nanmean(block, axis=0, dtype=float))
    variances, axes = np.linalg.eigh(centred.T @ centred / len(block))
    return centred @ (axes / np.sqrt(abs(variances) + 1e-3))


def _has_odd_radii(block: np.ndarray) -> bool:
    """Whether the complete rows' Mahalanobis distances are no Gaussian's, as in nested shells."""
    rows = block[~np.isnan(block).any(axis=1)]
    if len(rows) < max(FEW_ROWS, 20 * block.shape[1]):
        return False
    squares = len(rows) * (scipy.linalg.orth(rows - rows.mean(axis=0), 1e-3) ** 2).sum(axis=1)
    return scipy.stats.kstest(squares, "chi2", (squares.mean(),)).pvalue < 1e-4
