"""The scenarios of the comparison: ways to damage a labelled table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np


class Trial(NamedTuple):
    """One input for every method. Added noise columns come after those of `undamaged`."""

    cells: np.ndarray
    classes: np.ndarray
    undamaged: np.ndarray

    @property
    def k(self) -> int:
        return len(set(self.classes))


def make_trial(
    cells: np.ndarray, classes: np.ndarray, scenario: str, repeat: int, max_rows: int
) -> Trial:
    """Draw at most `max_rows` rows and damage them. Scenarios of one repeat share their rows."""
    rng = np.random.default_rng(repeat)
    if scenario == "dominant_60":
        rows = _rows_with_dominant_class(classes, 0.6, max_rows, rng)
    else:
        rows = rng.permutation(len(cells))[:max_rows]
    undamaged = np.where(np.isfinite(cells[rows]), cells[rows].astype(float), np.nan)
    return Trial(SCENARIOS[scenario](undamaged, rng), classes[rows], undamaged)


def _rows_with_dominant_class(
    classes: np.ndarray, share: float, max_rows: int, rng: np.random.Generator
) -> np.ndarray:
    """As many rows as allow one of the larger classes to be `share` of them; none is repeated."""
    names, sizes = np.unique(classes, return_counts=True)
    chosen = classes == rng.choice(names[sizes >= np.median(sizes)])
    total = min(max_rows, chosen.sum() / share, (~chosen).sum() / (1 - share))
    inside = rng.permutation(np.flatnonzero(chosen))[: round(total * share)]
    outside = rng.permutation(np.flatnonzero(~chosen))[: round(total * (1 - share))]
    return rng.permutation(np.concatenate([inside, outside]))


def _missing(share: float, cells: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.where(rng.random(cells.shape) < share, np.nan, cells)


def _noise(share: float, cells: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    added = max(1, round(share * cells.shape[1]))
    return np.hstack([cells, rng.normal(size=(len(cells), added))])


def _correlated_noise(cells: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As many columns again, with about half of their variance from three common factors."""
    common = rng.normal(size=(len(cells), 3)) @ rng.normal(0, 3**-0.5, (3, cells.shape[1]))
    return np.hstack([cells, common + rng.normal(size=cells.shape)])


def _gross(share: float, cells: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    shifts = rng.uniform(5, 10, cells.shape) * rng.choice([-1, 1], cells.shape)
    return cells + (rng.random(cells.shape) < share) * shifts * np.nanstd(cells, axis=0)


def _in_range(share: float, cells: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    redrawn = rng.uniform(np.nanmin(cells, axis=0), np.nanmax(cells, axis=0), cells.shape)
    return np.where(rng.random(cells.shape) < share, redrawn, cells)


SCENARIOS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "clean": lambda cells, _: cells,
    "missing_8": partial(_missing, 0.08),
    "missing_10": partial(_missing, 0.10),
    "missing_15": partial(_missing, 0.15),
    "missing_30": partial(_missing, 0.30),
    "noise_30": partial(_noise, 0.3),
    "noise_100": partial(_noise, 1.0),
    "noise_correlated": _correlated_noise,
    "gross_10": partial(_gross, 0.1),
    "in_range_10": partial(_in_range, 0.1),
    "dominant_60": lambda cells, _: cells,  # the damage is in the choice of rows
}
