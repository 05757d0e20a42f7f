"""Stage 1: which features carry structure, and how much. These are the weights w_l of K."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fluxplex.errors import InputError
from fluxplex.fluid.columns import Columns
from fluxplex.fluid.dependence import (
    correlation_p_values,
    crowding_p_values,
    mutual_information,
    quantile_ranks,
)
from fluxplex.fluid.extremes import EXTREME, Extremes, find_extremes
from fluxplex.fluid.rows import readings, without_copies
from fluxplex.fluid.scaling import Scaling, fit_scaling
from fluxplex.fluid.settings import derived, tuned
from fluxplex.fluid.structure import (
    column_quantiles,
    has_faint_classes,
    has_two_modes,
    hides_two_classes,
    is_gaussian,
)
from fluxplex.spectral.threads import serial_libraries

MAX_FEATURES = 5000  # several matrices are features x features
FEW_FEATURES = 4  # too few for a row's other cells to expose or replace a wrong one


@dataclass(frozen=True)
class SelectionSettings:
    """The settings of stage 1."""

    sample_cells: int = derived(400_000, "cells of a large table that are tested, for speed")
    sample_rows: tuple[int, int] = derived((2000, 6000), "the fewest and most rows among those")
    skew_ratio: float = tuned(2.5, "of a feature's two sides, from which the longer is logged")
    partners: int = tuned(3, "the closest features, over which a feature's strength is averaged")
    link_level: float = derived(0.001, "the chance that any two independent features are linked")
    keep_level: float = tuned(0.02, "the chance that a feature of pure noise is kept")
    weight_power: float = tuned(0.5, "a weight is the strength to this power; 0 weighs all alike")
    weak: float = tuned(0.45, "of the greatest strength, under which a feature's is squared first")
    modality_power: float = tuned(0.5, "of its total weight, by which a modality's are divided")


DEFAULTS = SelectionSettings()


class Selection(NamedTuple):
    """What is known of the n features, and of the m that are kept."""

    weights: np.ndarray  # (n,) w_l, from 0 (dropped) to 1
    centre: np.ndarray  # (n,) the median; NaN for an empty feature
    scale: np.ndarray  # (m,) a robust standard deviation
    skew: np.ndarray  # (m,) see `Scaling`
    step: np.ndarray  # (m,) between the levels of a rating or a count, in scales; else 0
    binary: np.ndarray  # (m,) 1 for a feature of two values, 2 for a level of a category; else 0
    extremes: Extremes
    structured: bool  # whether anything tells the table from noise

    @property
    def kept_weights(self) -> np.ndarray:
        return self.weights[self.weights > 0].astype("f4")

    @property
    def scaling(self) -> Scaling:
        return Scaling(self.centre[self.weights > 0], self.scale, self.skew)

    def standardise(self, cells: np.ndarray) -> np.ndarray:
        """(rows, m) float32 z-scores of the kept features of (rows, n) cells; NaN for gaps."""
        kept = self.weights > 0
        return self.scaling.standardise(cells if kept.all() else cells[:, kept])

    def restore(self, z: np.ndarray) -> np.ndarray:
        """(rows, n) cells from their z-scores; the median for a dropped feature."""
        cells = np.tile(self.centre, (len(z), 1))
        cells[:, self.weights > 0] = self.scaling.restore(z)
        return cells


@serial_libraries()
def select(
    cells: np.ndarray, columns: Columns, seed: int, settings: SelectionSettings = DEFAULTS
) -> Selection:
    """Weigh the features of (rows, n) cells, so that noise does not blur the graph.

    A feature's strength is the mean of r² = 1 − exp(−2 I) over its closest partners, I being the
    mutual information (eq. 16). One that has two modes needs no partner.
    """
    check_size(cells.shape)
    rows = without_copies(cells, seed)
    sample = readings(
        cells[rows[: np.clip(settings.sample_cells // cells.shape[1], *settings.sample_rows)]]
    )
    ordered = np.sort(sample, axis=0)
    centre = column_quantiles(ordered, [0.5])[0]
    varying = varying_columns(sample)
    step, two_valued = _levels(ordered := ordered[:, varying])
    ratio = settings.skew_ratio if varying.sum() > FEW_FEATURES else np.inf
    scaling, reach = fit_scaling(ordered, step > 0, ratio)
    step /= scaling.scale
    category = columns.category[varying]
    binary = two_valued * (1 + (category >= 0))

    z = scaling.standardise(sample[:, varying])
    measured = np.flatnonzero(varying)[~two_valued]
    at_row, at_column, far = _outlying_cells(cells, rows, measured, scaling.of(~two_valued))
    at_column = np.flatnonzero(~two_valued)[at_column]
    extremes = find_extremes(np.where(two_valued, 0, z), at_row, at_column, far, len(rows))
    extremes = extremes.with_bursts(reach)
    sound = two_valued | (abs(z) < EXTREME) | extremes.genuine(z)
    variables = np.where(category < 0, -1 - np.arange(len(category)), category)
    smooth = dither(np.where(sound, z, np.nan), step, seed)
    modes = ~two_valued & (has_two_modes(smooth) | extremes.apart)
    found, structured = _weigh(z, smooth, modes, variables, seed, settings)
    if not structured and len(set(variables[two_valued])) == 1:  # nothing else parts the rows
        found, structured = 1.0 * two_valued, True

    found /= found.max()
    found = (found * np.minimum(found / settings.weak, 1)) ** settings.weight_power
    modality = columns.modality[varying]
    found /= (np.bincount(modality, found)[modality] + 1e-12) ** settings.modality_power
    weights, kept = np.zeros(cells.shape[1]), found > 0
    weights[varying] = found / found.max()
    _, scale, skew = scaling.of(kept)
    return Selection(
        weights, centre, scale, skew, step[kept], binary[kept], extremes.of(kept), structured
    )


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


def dither(z: np.ndarray, step: np.ndarray, seed: int) -> np.ndarray:
    """Spread each level over the interval that it stands for, so that ties form no cliques."""
    if not step.any():
        return z
    return z + (step * np.random.default_rng(seed).uniform(-0.5, 0.5, z.shape)).astype(z.dtype)


def _levels(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(m,) the usual gap between levels where a few hold most cells, and whether there are two."""
    seen, distinct = (~np.isnan(ordered)).sum(axis=0), 1 + (np.diff(ordered, axis=0) > 0).sum(0)
    step = np.zeros(len(seen))
    for column in np.flatnonzero(
        (distinct == 2) | (distinct < np.minimum(100, seen / 4) + 0.3 * seen)
    ):
        values, counts = np.unique(ordered[: seen[column], column], return_counts=True)
        common = (counts >= max(3, 0.01 * seen[column])) | (len(values) == 2)
        if common.sum() >= 2 and counts[common].sum() >= 0.7 * seen[column]:
            gaps = np.sort(np.diff(values[common]))
            step[column] = gaps[(len(gaps) - 1) // 2]
    return step, distinct == 2


def _outlying_cells(
    cells: np.ndarray, rows: np.ndarray, columns: np.ndarray, scaling: Scaling
) -> list[np.ndarray]:
    """The row, the place among `columns` and the z-score of each extreme cell in these rows."""
    low, high = np.full((2, cells.shape[1]), np.nan, np.result_type(cells.dtype, "f4"))
    low[columns], high[columns] = scaling.restore(np.array([[-0.99], [0.99]]) * EXTREME)
    counted, found = np.bincount(rows, minlength=len(cells)), []
    for start in range(0, len(cells), 8192):
        block = cells[start : start + 8192]
        row, column = np.divmod(np.flatnonzero((block < low) | (block > high)), len(low))
        place = np.searchsorted(columns, column)
        z = scaling.of(place).standardise(block[row, column])
        kept = (counted[start + row] > 0) & (abs(z) > EXTREME)
        found.append((start + row[kept], place[kept], z[kept]))
    return [np.concatenate(parts) for parts in zip(*found, strict=True)]


def _weigh(
    z: np.ndarray,
    smooth: np.ndarray,
    modes: np.ndarray,
    variables: np.ndarray,
    seed: int,
    settings: SelectionSettings,
) -> tuple[np.ndarray, bool]:
    """The (m,) strengths, and whether the table has any structure.

    Args:
        smooth: `z` dithered, and without its faults.
        modes: (m,) bool, the features that have two.
        variables: (m,) equal for the levels of one category, which are no partners of each other.
    """
    m = z.shape[1]
    ranks = quantile_ranks(z)
    information, p_values = mutual_information(ranks)
    for scores in (ranks, (ranks - 0.5) ** 2):  # more power against weak trends in level or spread
        p_values = np.minimum(p_values, correlation_p_values(scores))
    if m <= FEW_FEATURES:
        p_values = np.minimum(p_values, crowding_p_values(ranks, seed))
    own = variables[:, None] == variables
    information[own], p_values[own] = 0, 1
    count = max(1, min(settings.partners, m - 1))
    strength = -np.expm1(-2 * np.partition(information, -count)[:, -count:]).mean(axis=1)

    linked = sparse.csr_array(p_values < settings.link_level / m**2)
    groups = connected_components(linked, directed=False)[1]
    sizes = np.bincount(groups)
    noise = np.array([s > 1 and is_gaussian(smooth[:, groups == g]) for g, s in enumerate(sizes)])
    noise[groups[modes]] = False
    dependent = p_values.min(axis=1) < settings.keep_level / m
    if not (modes | (~noise & (sizes > 1))[groups]).any():  # then strength shows only nuisance
        if noise.any() and hides_two_classes(smooth[:, noise[groups]], seed):
            return 1.0 * dependent, True
        faint = has_faint_classes(smooth, seed)
        return (1.0 * dependent if sizes.max() > 1 and not faint else np.ones(m)), bool(faint)
    dependent &= ~noise[groups]
    weights = np.maximum(strength, 0.01) * dependent
    ample = np.quantile(weights[dependent], 0.75) if dependent.any() else 1
    return np.maximum(weights, ample * modes), True
