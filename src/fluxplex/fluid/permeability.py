"""Stage 2: the tensor K_ijl = w_l s_il s_jl, kept as its factors, and the cells that it refills.

A cell is expected to be what the nearest rows hold there, corrected by how the row's other cells
differ from those rows. Its trust s is the probability that it is a reading and not a fault. Each
round of checking learns from the table as the round before repaired it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fluxplex.fluid.neighbours import links, nearest_on_trusted
from fluxplex.fluid.rows import map_rows, readings, sample_rows
from fluxplex.fluid.selection import EXTREME, Selection, standardise, tails
from fluxplex.fluid.settings import derived, tuned
from fluxplex.fluid.threads import serial_libraries

NEIGHBOURS = 40
RIDGE = 0.02
SOLVER_STEPS = 8
FREEDOM = 6  # of the Student's t that a sound cell's error follows
_T_PEAK, _T_MEDIAN, _T_70 = 0.383, 0.72, 1.13  # its density at 0, and two quantiles of |t|


class Check(NamedTuple):
    """What one round expects of a row of m standardised features."""

    reference: np.ndarray  # (rows, m) complete rows
    precision: np.ndarray  # (m, m) of a row's differences from its neighbours' mean
    tolerance: np.ndarray  # (m,) the usual error of a cell's expected value
    fault_density: np.ndarray  # (m,) the odds of a fault, spread over the column's range


@dataclass(frozen=True)
class PermeabilitySettings:
    reference_rows: int = derived(1500, "rows that cells are checked against")
    rounds: int = tuned(3, "of checking; each learns from the table as the last repaired it")
    fault_prior: float = derived(1, "multiplies the estimated odds of a fault; 0 trusts all")


DEFAULTS = PermeabilitySettings()


class Checks(NamedTuple):
    """What stage 2 learns."""

    rounds: list[Check]
    units: np.ndarray  # (m,) multiplies standardised cells into `values`


class Permeability(NamedTuple):
    """K's factors for some rows, and the cells that they apply to."""

    values: np.ndarray  # (rows, m) the kept features, scaled and complete
    trust: np.ndarray  # (rows, n) s_il, from 0 to 1; 0 for a missing cell
    weights: np.ndarray  # (n,) w_l
    step: np.ndarray  # (m,) between the levels of a discrete feature, in `values`; else 0

    def trusted(self, rows: np.ndarray | slice) -> np.ndarray:
        """(rows, m) float32: 1 where `values` holds the reading itself, 0 where it is refilled."""
        return (self.trust[rows][:, self.weights > 0] > 0.5).astype("f4")


@serial_libraries()
def fit_checks(
    cells: np.ndarray, selection: Selection, seed: int, settings: PermeabilitySettings = DEFAULTS
) -> Checks:
    """Learn what to expect of a cell, from a sample of the (rows, n) cells."""
    z = _standardised(cells[sample_rows(len(cells), settings.reference_rows, seed)], selection)
    trusted, pinned = _initial_inlier_mask(z, selection, settings.fault_prior > 0)
    filled = _first_guess(z, trusted, selection)
    checks: list[Check] = []
    for _ in range(settings.rounds):
        check = _learn_check(z, trusted, filled, selection, first=not checks)
        checks.append(check._replace(fault_density=settings.fault_prior * check.fault_density))
        filled, trust = _apply(checks[-1], z, trusted, pinned, selection)
        trusted = trust > 0.5
    low, high = np.quantile(filled, [0.001, 0.999], axis=0)
    spread = np.maximum(filled.std(axis=0), (high - low) / 6)  # a rare value must not dominate
    spread = np.maximum(spread, 0.2 * np.nan_to_num(z).std(axis=0) + 1e-6)
    return Checks(checks, (np.sqrt(selection.kept_weights) / spread).astype("f4"))


@serial_libraries()
def permeate(
    cells: np.ndarray, selection: Selection, checks: Checks, ordered: bool = False
) -> Permeability:
    """Trust and refill any (rows, n) cells."""
    doubt = bool(checks.rounds[0].fault_density.any())

    def treat(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        z = _standardised(cells[rows], selection)
        trusted, pinned = _initial_inlier_mask(z, selection, doubt)
        for check in checks.rounds:
            filled, trust = _apply(check, z, trusted, pinned, selection)
            trusted = trust > 0.5
        all_trust = np.isfinite(cells[rows]).astype("f4")
        all_trust[:, selection.weights > 0] = trust
        return filled * checks.units, all_trust

    values, trust = map_rows(treat, len(cells), "checking cells")
    return Permeability(values, trust, selection.weights, selection.step * checks.units)


def repair(
    cells: np.ndarray, permeability: Permeability, selection: Selection, checks: Checks
) -> np.ndarray:
    """(rows, n): the cells in their own units, the missing and distrusted ones refilled."""
    expected = np.full(cells.shape, np.nan)
    z = permeability.values / checks.units
    expected[:, selection.weights > 0] = selection.centre + 30 * selection.scale * np.sinh(z / 30)
    return np.where(permeability.trust > 0.5, cells, expected)


def _standardised(cells: np.ndarray, selection: Selection) -> np.ndarray:
    return standardise(readings(cells[:, selection.weights > 0]), selection.centre, selection.scale)


def _initial_inlier_mask(
    z: np.ndarray, selection: Selection, doubt: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The cells that are trusted at first, and those that stay so whatever the checks say.

    These are extreme cells whose usual companions are extreme too: a small class, not a fault.
    """
    extreme, partners = tails(z), selection.partners.astype("f4")
    backed = extreme * (extreme @ partners) > partners.sum(axis=0) / 2
    pinned = backed.reshape(len(z), 2, -1).any(axis=1) if doubt else ~np.isnan(z)
    return pinned | (abs(z) < EXTREME), pinned


def _first_guess(z: np.ndarray, trusted: np.ndarray, selection: Selection) -> np.ndarray:
    """Zero for doubtful cells, but for extremes that a quarter of the row's neighbours share."""
    extreme = tails(z)
    shared = extreme * (_averaging(np.where(trusted, z, 0), z, trusted, selection) @ extreme)
    return np.where(trusted | (shared.reshape(len(z), 2, -1).max(axis=1) > 0.24), z, 0)


def _averaging(
    reference: np.ndarray, z: np.ndarray, trusted: np.ndarray, selection: Selection
) -> sparse.csr_array:
    """Takes the mean of the nearest reference rows but the first, which may be the row itself."""
    count = min(NEIGHBOURS, max(1, len(reference) // 5))
    permeable = trusted * selection.kept_weights
    found = nearest_on_trusted(np.nan_to_num(z), permeable, reference, count + 1)[:, 1:]
    return links(found, np.full(found.shape, 1 / count, "f4"), len(reference))


def _complete(offsets: np.ndarray, known: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Replace the unknown offsets by their Gaussian conditional means, by conjugate gradients."""
    offsets = np.where(known, offsets, 0)
    rows = np.flatnonzero(~known.all(axis=1))
    free, x = (~known[rows]).astype("f4"), offsets[rows]
    residual = -(x @ precision) * free
    direction, before = np.zeros_like(x), np.ones((len(x), 1), "f4")
    for _ in range(SOLVER_STEPS):
        scaled = residual / precision.diagonal()
        now = np.vecdot(residual, scaled)[:, None]
        direction = scaled + now / (before + 1e-12) * direction
        image = direction @ precision * free
        length = now / (np.vecdot(direction, image)[:, None] + 1e-12)
        x += length * direction
        residual -= length * image
        before = now
    offsets[rows] = x
    return offsets


def _errors(offsets: np.ndarray, trusted: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """How far each cell is from its value as expected from the row's other trusted cells."""
    complete = _complete(offsets, trusted, precision)
    return abs(offsets - complete + complete @ precision / precision.diagonal())


def _soundness(errors: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """The density of each error if its cell is sound. A row that is odd all over gets more room."""
    # Four usual errors go into each row's median, which steadies it where there are few cells.
    ordered = np.sort(np.pad(errors / tolerance, [(0, 0), (4, 0)], constant_values=_T_MEDIAN))
    middle = (4 + np.isfinite(errors).sum(axis=1)) // 2  # gaps sort last
    width = tolerance * np.maximum(ordered[np.arange(len(errors)), middle] / _T_MEDIAN, 1)[:, None]
    return np.nan_to_num(
        _T_PEAK / width * (1 + (errors / width) ** 2 / FREEDOM) ** -(FREEDOM / 2 + 0.5)
    )


def _apply(
    check: Check, z: np.ndarray, trusted: np.ndarray, pinned: np.ndarray, selection: Selection
) -> tuple[np.ndarray, np.ndarray]:
    """One round: the refilled rows, and each cell's trust."""
    mean = _averaging(check.reference, z, trusted, selection) @ check.reference
    sound = _soundness(_errors(z - mean, trusted, check.precision), check.tolerance)
    trust = np.maximum(sound / (sound + check.fault_density + 1e-30), pinned)
    trusted = trust > 0.5
    return np.where(trusted, z, mean + _complete(z - mean, trusted, check.precision)), trust


def _learn_check(
    z: np.ndarray, trusted: np.ndarray, filled: np.ndarray, selection: Selection, first: bool
) -> Check:
    mean = _averaging(filled, z, trusted, selection) @ filled
    offsets = ((filled - mean) * (trusted if first else 1)).astype(float)
    scatter = offsets.T @ offsets / len(z)
    variance, rounding = scatter.diagonal(), selection.step**2 / 12
    # Faults still distort the first round's correlations, so it leans on them less.
    own = (10 * RIDGE if first else RIDGE) + z.shape[1] / len(z)
    ridge = own * variance + RIDGE * variance.mean() + rounding + 1e-6
    precision = np.linalg.inv(scatter + np.diag(ridge)).astype("f4")

    errors, seen = _errors(z - mean, trusted, precision), ~np.isnan(z)
    usual = np.nanquantile(np.where(seen.any(axis=0), errors, 0), 0.7, axis=0) / _T_70
    tolerance = np.maximum(np.sqrt(usual**2 + rounding), 0.1).astype("f4")
    sound, span = _soundness(errors, tolerance), np.ptp(np.nan_to_num(z), axis=0) + tolerance
    share = 0.03
    for _ in range(12):  # EM for the share of faults, which falls to its floor on a clean table
        density = share / (1 - share) / span
        share = np.clip((density / (sound + density))[seen].mean(), 0.001, 0.3)
    return Check(filled, precision, tolerance, density.astype("f4"))
