"""Stage 2: the tensor K_ijl = w_l s_il s_jl, kept as its factors, and the cells that it refills.

A cell's trust s is the posterior probability that it is a reading and not a fault. A reading
differs from its expected value by Student's t, and a fault lies anywhere in its column's range.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fluxplex.fluid.expectation import T_70, LocalMeans, Precision, Reference, soundness
from fluxplex.fluid.extremes import EXTREME, crowded
from fluxplex.fluid.rows import distinct_rows, map_rows, without_copies
from fluxplex.fluid.selection import FEW_FEATURES, Selection
from fluxplex.fluid.settings import derived, tuned
from fluxplex.fluid.structure import column_quantiles
from fluxplex.spectral.threads import serial_libraries


@dataclass(frozen=True)
class PermeabilitySettings:
    """The settings of stage 2."""

    reference_rows: int = derived(1000, "rows that cells are checked against, for speed")
    searched_rows: int = derived(40_000, "beyond those, for rare classes; 0.05% of them are 20")
    neighbours: int = tuned(30, "reference rows whose mean a row is expected at")
    rounds: int = tuned(3, "the most times that a row is checked, as its trusted cells change")
    ridge: float = tuned(0.02, "of a feature's local variance, added for the regression")
    fault_share: tuple[float, float] = tuned((0.001, 0.3), "its bounds; (0, 0) trusts all cells")
    range_spreads: float = tuned(3.5, "a feature's range counts as at most this many spreads")
    linear_range: float = tuned(10, "scales, beyond which a heavy tail is drawn in")
    binary_step: float = tuned(2, "the spreads between the two values of a binary feature")


DEFAULTS = PermeabilitySettings()


class Checks(NamedTuple):
    """What stage 2 learns about the m kept features."""

    reference: Reference
    precision: Precision  # of a row's differences from its neighbours' mean
    tolerance: np.ndarray  # (m,) the usual error of a cell's expected value
    fault_density: np.ndarray  # (m,) the odds of a fault, spread over the column's range
    surprises: np.ndarray  # (r, m) the reference's cells that were far from expected; else NaN
    witnesses: float  # neighbours that must share a surprise for it to be no fault
    rounds: int
    knee: np.ndarray  # (m,) `values` are units × knee × arsinh(z / knee)
    units: np.ndarray  # (m,)


class Permeability(NamedTuple):
    """K's factors for some rows, and the cells that they apply to."""

    values: np.ndarray  # (rows, m) the kept features, scaled and complete
    trust: np.ndarray  # (rows, n) s_il, from 0 to 1; 0 for a missing cell
    weights: np.ndarray  # (n,) w_l
    step: np.ndarray  # (m,) between the levels of a discrete feature, in `values`; else 0
    ordered: bool  # whether the rows are in time order

    def trusted(self, rows: np.ndarray | slice) -> np.ndarray:
        """(rows, m) float32: 1 where `values` holds the reading itself, 0 where it is refilled."""
        return (self.trust[rows][:, self.weights > 0] > 0.5).astype("f4")


@serial_libraries()
def fit_checks(
    cells: np.ndarray,
    selection: Selection,
    seed: int,
    ordered: bool = False,
    settings: PermeabilitySettings = DEFAULTS,
) -> Checks:
    """Learn what to expect of a cell, from a sample of the (rows, n) cells.

    Each round learns from the sample as the round before repaired it, until little changes.
    """
    rows, others = np.split(without_copies(cells, seed), [settings.reference_rows])
    z = selection.standardise(cells[rows])
    certain = _beyond_doubt(cells, rows, z, selection, ordered, settings.fault_share[1] > 0)
    trusted = certain | selection.extremes.genuine(z, 1) | (abs(z) < EXTREME)
    filled, rounding = np.where(trusted, z, 0), selection.step**2 / 12
    for done in range(settings.rounds):
        reference = Reference.of(filled, selection.kept_weights, settings.neighbours)
        mean = LocalMeans(reference)(z, trusted)[0]
        offsets = z - mean
        known = (filled - mean) * (1 if done else trusted)
        variance = (known.astype(float) ** 2).mean(axis=0)
        # Faults still distort the first round's correlations, so it leans on them less.
        own = settings.ridge * (1 if done else 10) + min(z.shape[1] / len(z), 1)
        ridge = own * variance + settings.ridge * variance.mean() + rounding + 1e-6
        precision = Precision.of(known, ridge)
        errors = precision.errors(offsets, precision.complete(offsets, trusted))
        usual = np.nan_to_num(column_quantiles(np.sort(errors, axis=0), [0.7])[0]) / T_70
        tolerance = np.maximum(np.sqrt(usual**2 + rounding), 0.1).astype("f4")
        sound = soundness(errors, tolerance)
        span = np.ptp(np.nan_to_num(z), axis=0) + tolerance
        fault_density = _fault_density(
            sound, span, np.isfinite(z) & (selection.binary == 0), settings.fault_share
        )
        pinned = certain | selection.extremes.genuine(z, fault_density)
        before, trusted = trusted, pinned | (sound > fault_density)
        filled = np.where(trusted, z, mean + precision.complete(offsets, trusted))
        if np.mean(before != trusted) < 0.002 and np.mean(~trusted) < 0.01:
            break
    reference = reference._replace(rows=filled)
    surprises = np.where(sound < 20 * fault_density, z, np.nan)
    faults = float((fault_density * span).mean())
    witnesses = 2 + 3 * reference.neighbours * faults
    knee = np.where(selection.binary, 1e6, settings.linear_range).astype("f4")
    z, filled = (knee * np.arcsinh(x / knee) for x in (z, filled))
    units = np.sqrt(selection.kept_weights) / _spread(z, filled, selection, settings)
    checks = Checks(
        reference,
        precision,
        tolerance,
        fault_density,
        surprises,
        witnesses,
        settings.rounds,
        knee,
        units,
    )
    if not len(others) or not 0 < faults < 2 * settings.fault_share[0]:  # many would hide a class
        return checks
    searched = others[: settings.searched_rows]
    return _with_rare_classes(checks, cells, searched, selection, ordered, span)


@serial_libraries()
def permeate(
    cells: np.ndarray, selection: Selection, checks: Checks, ordered: bool = False
) -> Permeability:
    """Trust and refill any (rows, n) cells. In rows that are `ordered`, what lasts is no fault."""
    first, which = distinct_rows(cells)  # rounding then depends on no row's place in the table
    values = np.empty((len(cells), len(checks.units)), "f4")
    trust, kept = np.empty(cells.shape, "f4"), selection.weights > 0
    local_means = LocalMeans(checks.reference)

    def treat(block: slice) -> tuple[()]:
        rows = first[block]
        _, filled, found = _checked(cells, rows, selection, checks, local_means, ordered)
        values[rows] = np.arcsinh(filled / checks.knee) * (checks.knee * checks.units)
        if not kept.all():
            found, of_kept = np.isfinite(cells[rows]).astype("f4"), found
            found[:, kept] = of_kept
        trust[rows] = found
        return ()

    map_rows(treat, len(first), "checking cells")
    repeats = np.flatnonzero(first[which] != np.arange(len(cells)))
    values[repeats], trust[repeats] = values[first[which[repeats]]], trust[first[which[repeats]]]
    return Permeability(values, trust, selection.weights, selection.step * checks.units, ordered)


def repair(
    cells: np.ndarray, permeability: Permeability, selection: Selection, checks: Checks
) -> np.ndarray:
    """(rows, n): the cells in their own units, the missing and distrusted ones refilled."""
    expected = selection.restore(
        checks.knee * np.sinh(permeability.values / checks.units / checks.knee)
    )
    return np.where(permeability.trust > 0.5, cells, expected)


def _with_rare_classes(
    checks: Checks,
    cells: np.ndarray,
    rows: np.ndarray,
    selection: Selection,
    ordered: bool,
    span: np.ndarray,
) -> Checks:
    """Add to the reference those of `rows` whose distrusted cells agree: a class that it missed.

    Extreme cells have been put to the same test already, over the whole table.
    """
    local_means = LocalMeans(checks.reference)

    def search(block: slice) -> tuple[np.ndarray, np.ndarray]:
        z, filled, trust = _checked(cells, rows[block], selection, checks, local_means, ordered)
        return np.where((trust <= 0.5) & (abs(z) < EXTREME), z, np.nan), filled

    doubted, filled = map_rows(search, len(rows), "seeking rare classes")
    row, column = np.nonzero(np.isfinite(doubted))
    if not len(row):
        return checks
    tolerance = checks.tolerance.astype(float)
    lone = ~crowded(row, column, doubted[row, column] / tolerance[column], span / tolerance)
    doubted[row[lone], column[lone]] = np.nan
    rare = np.unique(row[~lone])[: len(checks.surprises) // 3]
    added = np.where(np.isnan(doubted[rare]), filled[rare], doubted[rare])
    reference = checks.reference._replace(rows=np.vstack([checks.reference.rows, added]))
    surprises = np.vstack([checks.surprises, doubted[rare]])
    return checks._replace(reference=reference, surprises=surprises)


def _checked(
    cells: np.ndarray,
    rows: np.ndarray,
    selection: Selection,
    checks: Checks,
    local_means: LocalMeans,
    ordered: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """These rows' z-scores as they were read and as refilled, and each cell's trust."""
    z = selection.standardise(cells[rows])
    pinned = _beyond_doubt(cells, rows, z, selection, ordered, any(checks.fault_density))
    pinned |= selection.extremes.genuine(z, checks.fault_density)
    return z, *_check(z, pinned, checks, local_means)


def _beyond_doubt(
    cells: np.ndarray,
    rows: np.ndarray,
    z: np.ndarray,
    selection: Selection,
    ordered: bool,
    any_faults: bool,
) -> np.ndarray:
    """(rows, m) bool: cells of a binary feature, or of an event that lasts."""
    if not any_faults:
        return np.isfinite(z)
    pinned = (selection.binary > 0) & (abs(z) < 1.01 * selection.step)
    if z.shape[1] <= FEW_FEATURES:
        pinned |= abs(z) < EXTREME
    if ordered:
        alike = np.zeros(z.shape, np.int8)
        for lag in (-2, -1, 1, 2):
            beside = selection.standardise(cells[np.clip(rows + lag, 0, len(cells) - 1)])
            exists = (rows + lag >= 0) & (rows + lag < len(cells))
            alike += exists[:, None] & (abs(beside - z) < 0.1 + 0.2 * abs(z))
        pinned |= alike >= 3
    return pinned


def _check(
    z: np.ndarray, pinned: np.ndarray, checks: Checks, local_means: LocalMeans
) -> tuple[np.ndarray, np.ndarray]:
    """The refilled rows and each cell's trust. A row is checked until its trusted cells stay."""
    filled, trust = np.empty_like(z), np.empty_like(z)
    rows, trusted = np.arange(len(z)), pinned | (abs(z) < EXTREME)
    for left in reversed(range(checks.rounds)):
        mean, neighbours = local_means(z, trusted)
        offsets = z - mean
        complete = checks.precision.complete(offsets, trusted)
        sound = soundness(checks.precision.errors(offsets, complete), checks.tolerance)
        found = np.maximum(sound / (sound + checks.fault_density + 1e-30), pinned)
        row, column = np.nonzero((found <= 0.5) & np.isfinite(z))
        alike = abs(checks.surprises[neighbours[row], column[:, None]] - z[row, column, None]) < 1
        backed = alike.sum(axis=1) >= checks.witnesses
        found[row[backed], column[backed]] = 1  # faults disagree, so this is a small class
        trust[rows] = found
        changed = ((found > 0.5) != trusted).any(axis=1)
        trusted = found > 0.5
        if not left:
            complete[changed] = checks.precision.complete(offsets[changed], trusted[changed])
        filled[rows] = np.where(trusted, z, mean + complete)
        if not changed.any():
            break
        rows, z, pinned, trusted = rows[changed], z[changed], pinned[changed], trusted[changed]
    return filled, trust


def _fault_density(
    sound: np.ndarray, span: np.ndarray, doubtful: np.ndarray, bounds: tuple[float, float]
) -> np.ndarray:
    """(m,) by EM for the share of faults, which falls to its floor on a clean table."""
    odds, share = (sound * span)[doubtful][:30_000], 0.03
    for _ in range(12):
        posterior = share / (share + (1 - share) * odds + 1e-30)
        share = min(max(float(posterior.sum()) / max(len(odds), 1), bounds[0]), bounds[1])
    return (share / (1 - share) / span).astype("f4")


def _spread(
    z: np.ndarray, filled: np.ndarray, selection: Selection, settings: PermeabilitySettings
) -> np.ndarray:
    """(m,) the standard deviation, but more where a rare value would otherwise dominate."""
    low, high = column_quantiles(np.sort(filled, axis=0), [0.001, 0.999])
    spread = np.maximum(filled.std(axis=0), (high - low) / settings.range_spreads)
    spread = np.maximum(spread, np.maximum(0.2 * np.nan_to_num(z).std(axis=0), 0.1))
    # Two rows of unlike category differ in two of its levels.
    binary = np.maximum(selection.step * np.sqrt(selection.binary) / settings.binary_step, 1e-6)
    return np.where(selection.binary > 0, binary, spread).astype("f4")
