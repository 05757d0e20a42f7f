"""How unlike the fitted rows a row is: its distance from what its nearest landmarks expect.

The row is taken as it was read. Repair would hide a wild cell, and the graph's metric ignores some
features and directions.
"""

from typing import NamedTuple

import numpy as np

from fluxplex.fluid.neighbours import links, nearest

RANK = 32
ROW_FENCE = 2.0  # times the gap from the median to the 95th percentile: 3.3 σ for a Gaussian
CELL_FENCE = 10.0  # usual residuals
STRETCHES = 8
CAP = 5.0  # usual residuals, the most that one cell adds to its row's distance


class Expectation(NamedTuple):
    """The landmarks' n standardised features, at low rank, and how far rows lie from them."""

    centre: np.ndarray  # (n,)
    scale: np.ndarray  # (n,) infinite for a feature that never varies, which then plays no part
    codes: np.ndarray  # (landmarks, rank)
    decoder: np.ndarray  # (rank, n)
    tolerance: np.ndarray  # (n,) each feature's usual residual
    cell_fences: np.ndarray  # (n,) in tolerances
    radii: np.ndarray  # (landmarks,) the usual distance around each
    row_fence: float  # in radii


def fit_expectation(cells: np.ndarray, repaired: np.ndarray, neighbours: np.ndarray) -> Expectation:
    """From the landmarks' (landmarks, n) cells before and after repair, and their neighbours."""
    centre, scale, z = standardised(repaired)
    sketch = z.T @ np.random.default_rng(0).standard_normal((len(z), RANK), "f4")
    decoder = np.linalg.qr(z.T @ (z @ np.linalg.qr(sketch)[0]))[0].T  # a randomised PCA
    ones = np.ones(len(scale), "f4")
    fitted = Expectation(centre, scale, z @ decoder.T, decoder, ones, ones, ones, 1)
    usual = np.sqrt(np.mean(_residuals(fitted, repaired, neighbours) ** 2, axis=0))
    fitted = fitted._replace(tolerance=np.maximum(usual, 0.1))

    residuals = _residuals(fitted, cells, neighbours)
    common = np.quantile(residuals, 0.99, axis=0, method="lower")  # frequent spikes are no news
    distances = _distances(residuals, cells)
    radii = np.maximum(distances, max(np.median(distances), 0.2))
    ratios = distances / radii[_voters(neighbours)].mean(axis=1)
    median, high = np.quantile(ratios, [0.5, 0.95])
    return fitted._replace(
        cell_fences=np.maximum(CELL_FENCE, 2 * common),
        radii=radii,
        row_fence=max(1.25, float(median + ROW_FENCE * (high - median))),
    )


def neighbours_at_other_times(points: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """(landmarks, count): each landmark's nearest outside its own stretch of a log.

    Its nearest of all are the readings just before and after it. Measured against those, every row
    of another week would be novel.
    """
    stretch = np.argsort(np.argsort(rows)) * STRETCHES // len(rows)
    found = np.empty((len(rows), count), int)
    for own in (stretch == number for number in range(STRETCHES)):
        found[own] = np.flatnonzero(~own)[nearest(points[own], points[~own], count)[0]]
    return found


def novelty(fitted: Expectation, cells: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """(rows,) from 0 to 1. Above 0.5, one cell or the row as a whole is beyond its fence.

    The row's distance counts in units of that around its landmarks, as in the local outlier factor.
    """
    residuals = _residuals(fitted, cells, neighbours)
    radii = fitted.radii[_voters(neighbours)].mean(axis=1)
    whole = _distances(residuals, cells) / radii / fitted.row_fence
    beyond = np.maximum(whole, (residuals / fitted.cell_fences).max(axis=1)).astype(float) ** 4
    return (beyond / (1 + beyond)).astype("f4")


def standardised(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, and the cells in those units with 0 for a gap."""
    seen = np.isfinite(cells)
    counts = np.maximum(seen.sum(axis=0), 1)
    size = np.max(abs(cells), axis=0, where=seen, initial=1e-300)  # squares must not overflow
    shrunk = np.where(seen, cells, 0) / size
    offsets = (shrunk - (mean := shrunk.sum(axis=0) / counts)) * seen
    spread = np.sqrt(np.einsum("ij,ij->j", offsets, offsets) / counts)
    spread[spread < 1e-12] = np.inf
    return mean * size, spread * size, (offsets / spread).astype("f4")


def _voters(neighbours: np.ndarray) -> np.ndarray:
    """Without the nearest, which may be the row itself."""
    return neighbours[:, 1:] if neighbours.shape[1] > 1 else neighbours


def _residuals(fitted: Expectation, cells: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """(rows, n) in tolerances, without their sign; 0 for a gap."""
    found = _voters(neighbours)
    mean = links(found, np.full(found.shape, 1 / found.shape[1], "f4"), len(fitted.codes))
    with np.errstate(over="ignore", invalid="ignore"):
        residuals = ((cells - fitted.centre) / fitted.scale).astype("f4", order="C")
    residuals -= mean @ fitted.codes @ fitted.decoder
    residuals[~np.isfinite(cells)] = 0
    return np.minimum(abs(residuals), 1e6) / fitted.tolerance


def _distances(residuals: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """(rows,): the root mean square over the cells that are there."""
    capped = np.minimum(residuals, CAP)
    return np.sqrt(np.vecdot(capped, capped) / np.maximum(np.isfinite(cells).sum(axis=1), 1))
