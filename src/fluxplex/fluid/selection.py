"""Stage 1: which features carry structure, and how much."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from fluxplex.errors import InputError
from fluxplex.fluid.columns import Columns
from fluxplex.fluid.dependence import correlation_p_values, mutual_information, quantile_ranks
from fluxplex.fluid.rows import readings, sample_rows
from fluxplex.fluid.settings import derived, tuned
from fluxplex.fluid.structure import has_faint_classes, has_valley, hides_two_classes, is_gaussian
from fluxplex.fluid.threads import serial_libraries

MAX_FEATURES = 5000  # several matrices are features x features
EXTREME = 3.5  # in units of a column's scale


@dataclass(frozen=True)
class SelectionSettings:
    sample_cells: int = derived(2_000_000, "cells that the tests of a large table look at")
    weight_power: float = tuned(1, "the power of a feature's strength; 0 weighs all alike")


DEFAULTS = SelectionSettings()


class Selection(NamedTuple):
    """What is known of the n features. All but `weights` describe the m that are kept."""

    weights: np.ndarray  # (n,) w_l of the tensor K, from 0 (dropped) to 1
    centre: np.ndarray  # (m,)
    scale: np.ndarray  # (m,)
    step: np.ndarray  # (m,) between the levels of a rating or a count, in scales; else 0
    partners: np.ndarray  # (2m, 2m) the high and low tails that rows reach together
    structured: bool  # whether anything tells the table from noise

    @property
    def kept_weights(self) -> np.ndarray:
        return self.weights[self.weights > 0].astype("f4")


@serial_libraries()
def select(
    cells: np.ndarray, columns: Columns, seed: int, settings: SelectionSettings = DEFAULTS
) -> Selection:
    """Weigh each feature by its dependence on others; one that has two modes needs no other."""
    check_size(cells.shape)
    limit = max(2000, settings.sample_cells // cells.shape[1])
    sample = readings(cells[sample_rows(len(cells), limit, seed)])
    varying = varying_columns(sample)
    sample = sample[:, varying]
    centre, scale = _centre_and_scale(sample)
    z = standardise(sample, centre, scale)
    step = np.array([_step(column) for column in sample.T]) / scale
    partners = _shared_tails(z)
    found, structured = _weigh(z, step, partners, seed)
    found = found**settings.weight_power
    weights = np.zeros(cells.shape[1])
    weights[varying] = found / found.max()
    kept = found > 0
    partners = partners[np.ix_(np.tile(kept, 2), np.tile(kept, 2))]
    return Selection(weights, centre[kept], scale[kept], step[kept], partners, structured)


def check_size(shape: tuple[int, ...]) -> None:
    rows, features = shape
    if rows < 2:
        raise InputError("1 sample is too few to cluster")
    if features > MAX_FEATURES:
        raise InputError(f"{features:,} features are more than the limit of {MAX_FEATURES:,}")


def varying_columns(cells: np.ndarray) -> np.ndarray:
    """(n,) bool: the columns that are neither empty nor constant. There is at least one."""
    varying = np.fmax.reduce(cells) > np.fmin.reduce(cells)
    if not varying.any():
        raise InputError("every feature is constant or empty, so nothing tells the rows apart")
    return varying


def standardise(cells: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Float32 z-scores. Far beyond 30 they grow as a logarithm, which tames codes like -9999."""
    return 30 * np.arcsinh(np.clip((cells - centre) / (30 * scale), -1e9, 1e9).astype("f4"))


def tails(z: np.ndarray) -> np.ndarray:
    """(rows, 2m) float32: 1 where a cell is extremely high, then where it is extremely low."""
    return np.hstack([z > EXTREME, z < -EXTREME]).astype("f4")


def dither(z: np.ndarray, step: np.ndarray, seed: int) -> np.ndarray:
    """Spread each level over the interval that it stands for, so that ties form no cliques."""
    return z + (step * np.random.default_rng(seed).uniform(-0.5, 0.5, z.shape)).astype(z.dtype)


def _centre_and_scale(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The median, and a standard deviation that a tenth of wild cells on each side cannot move."""
    low, median, high = np.nanquantile(cells, [0.1, 0.5, 0.9], axis=0)
    reach = np.where(high > low, 10 * (high - low), 1e150)
    tamed = np.nanstd(np.clip(cells - median, -reach, reach), axis=0)
    return median, np.maximum((high - low) / 2.563, 0.2 * tamed + 1e-300)


def _step(column: np.ndarray) -> float:
    """The usual gap between a column's levels, if a few levels hold most of its cells."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    common = counts >= max(3, 0.01 * counts.sum())
    if common.sum() < 2 or counts[common].sum() < 0.7 * counts.sum():
        return 0
    return np.median(np.diff(values[common]))


def _shared_tails(z: np.ndarray) -> np.ndarray:
    """Pairs of tails that share rows far more often than independent faults would."""
    extreme = tails(z)
    together = extreme.T @ extreme
    counts = together.diagonal()
    expected = np.outer(counts, counts) / len(z)
    shared = together >= np.maximum(3 * expected + 4, 0.2 * np.maximum.outer(counts, counts))
    np.fill_diagonal(shared, False)
    return shared


def _weigh(
    z: np.ndarray, step: np.ndarray, partners: np.ndarray, seed: int
) -> tuple[np.ndarray, bool]:
    n = z.shape[1]
    ranks = quantile_ranks(z)
    information, p_values = mutual_information(ranks)
    for scores in (ranks, (ranks - 0.5) ** 2):  # more power against weak trends in level or spread
        p_values = np.minimum(p_values, correlation_p_values(scores))
    strength = np.sort(-np.expm1(-2 * information))[:, -max(1, min(3, n - 1)) :].mean(axis=1)

    smooth = dither(z, step, seed)
    corroborated = partners.any(axis=1).reshape(2, n).any(axis=0)
    least_share = np.where(corroborated, 0, 0.1)
    split = np.array([has_valley(*pair, n) for pair in zip(smooth.T, least_share, strict=True)])

    _, groups = connected_components(p_values < 0.001 / n**2, directed=False)
    sizes = np.bincount(groups)
    noise = np.array([s > 1 and is_gaussian(smooth[:, groups == g]) for g, s in enumerate(sizes)])
    dependent = p_values.min(axis=1) < 0.02 / n
    if not (split | (~noise & (sizes > 1))[groups]).any():  # then strength shows only nuisance
        if noise.any() and hides_two_classes(smooth[:, noise[groups]], seed):
            return 1.0 * dependent, True
        faint = has_faint_classes(np.clip(smooth, -EXTREME, EXTREME), seed)
        return (1.0 * dependent if sizes.max() > 1 and not faint else np.ones(n)), faint
    dependent &= ~noise[groups]
    weights = np.maximum(strength, 0.01) * dependent
    ample = np.quantile(weights[dependent], 0.75) if dependent.any() else 1
    return np.maximum(weights, ample * split), True
