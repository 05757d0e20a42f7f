"""λ2 of directed layers against the coupling, where it may rise above its limit and fall back.

See Tejedor, Longjas, Foufoula-Georgiou, Georgiou and Moreno, Phys. Rev. X 8, 031071 (2018).
No concavity holds, so the couplings are scanned on a logarithmic grid and then refined.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy  # which loads scipy.optimize only when it is used

from fluxplex.errors import InputError
from fluxplex.spectral.connectivity import Layers
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.directed import ERROR, DirectedSpectrum
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.modes import lambda2
from fluxplex.spectral.threads import serial_libraries

MAX_ROWS = 30_000  # the scan takes 40 to 100 solves
_QUICK_ROWS = 600  # up to here the grid is finer, and even a cusp is found to rounding
_MOST_PEAKS = 3


@dataclass(frozen=True, eq=False)
class Scan:
    """What the solves over all couplings found.

    Attributes:
        couplings, values: Every solved point, in order.
        peak: The coupling of the largest λ2, if that is above the limit.
        highest: The largest λ2, or the limit.
        above: The ranges of couplings in which λ2 exceeds `level`. The last may end at infinity.
    """

    couplings: Vector
    values: Vector
    peak: float | None
    highest: float
    above: tuple[tuple[float, float], ...]


def scan(
    layers: Layers, coupling: Coupling, limit: float, level: float, tick: Callable[[], object]
) -> Scan:
    """Scan layers whose λ2 tends to `limit` > 0. `tick` is called after each solve."""
    laplacian, mu = SupraLaplacian(layers, coupling.at(1)), coupling.gap(len(layers))
    if laplacian.size > MAX_ROWS:
        raise InputError(
            f"it is searched for up to {MAX_ROWS:,} copies of nodes; try couplings with --sweep"
        )
    is_quick, solved = laplacian.size <= _QUICK_ROWS, {}

    def value(strength: float) -> float:
        if strength not in solved:
            solved[strength] = lambda2(layers, coupling.at(strength))
            tick()
        return solved[strength]

    # Below `low`, λ2 <= μw is under both marks. Above `high`, it nears its limit as 1 / w.
    floor = min(limit, level or limit)
    low, high = floor / len(layers) / (10 if is_quick else 3), 3 * laplacian.norm(0) / mu
    ratio = 10 ** (1 / (10 if is_quick else 4))
    steps = math.ceil(math.log(high * laplacian.unit / low, ratio))
    grid = (low * ratio ** np.arange(steps + 1)).tolist()
    while value(grid[0]) > floor:  # where copies are absent, that bound is only a guide
        grid.insert(0, grid[0] / ratio)
    while value(grid[-1]) > max(value(grid[-2]), limit) * (1 + ERROR):
        grid.append(grid[-1] * ratio)

    heights = np.array([value(strength) for strength in grid])
    inner, sides = heights[1:-1], np.array([heights[:-2], heights[2:]])
    is_top = (inner >= sides.max(axis=0)) & (inner > sides.min(axis=0) * (1 + ERROR))
    for place in sorted(1 + np.flatnonzero(is_top), key=lambda i: -heights[i])[:_MOST_PEAKS]:
        _climb(value, grid[place], ratio, 1e-8 if is_quick else 1e-3)

    # A coupling that is reported to beat the level must do so beyond rounding.
    mark, crossings = level * (1 + 1e-9), []
    if level:
        while limit > level * (1 + ERROR) and value(grid[-1]) <= mark:
            grid.append(10 * grid[-1])
        while limit < level * (1 - ERROR) and value(grid[-1]) > mark:
            grid.append(10 * grid[-1])
        brackets = [
            x for x in pairwise(sorted(solved)) if (solved[x[0]] > mark) != (solved[x[1]] > mark)
        ]
        crossings = [
            scipy.optimize.brentq(lambda w: value(w) - mark, a, b, xtol=1e-9 * a)
            for a, b in brackets
        ]
    above = tuple(zip(crossings[::2], [*crossings[1::2], math.inf], strict=False))

    couplings, values = np.transpose(sorted(solved.items()))
    if values.max() <= limit * (1 + ERROR):
        return Scan(couplings, values, None, limit, above)
    peak = couplings[np.argmax(values >= values.max() * (1 - 1e-12))]
    return Scan(couplings, values, float(peak), float(values.max()), above)


def _climb(value: Callable[[float], float], middle: float, ratio: float, precision: float) -> None:
    """Solve ever nearer to a local maximum.

    It is often a cusp at which two eigenvalues meet. The very point may be too ill conditioned
    to solve, which ends the climb beside it.
    """
    with suppress(InputError):
        scipy.optimize.minimize_scalar(
            lambda power: -value(middle * ratio**power),
            bounds=(-1, 1),
            method="bounded",
            options={"xatol": precision},
        )


@serial_libraries()
def directed_transition(layers: Layers, coupling: Coupling, found: Scan) -> float | None:
    """The strength up to which λ2 = μw, as `undirected.transition_coupling`, for directed layers.

    It is where the slowest mode that is not constant on each layer falls below μw.
    """
    laplacian, mu = SupraLaplacian(layers, coupling.at(1)), coupling.gap(len(layers))
    constants = np.vstack([np.ones(len(layers)), np.eye(len(layers))[1:]])
    known = constants.repeat(laplacian.n_nodes, axis=1)

    def lead(strength: float) -> float:
        space = DirectedSpectrum(laplacian.matrix(strength / laplacian.unit), known).pop(
            vectors=False
        )
        return space.value.real * laplacian.unit / (mu * strength) - 1 if space else 1.0

    high = found.couplings[np.argmax(found.values < mu * found.couplings * (1 - ERROR))]
    for low in high / np.array([1.8, 10, 1e2, 1e3, 1e4]):
        if lead(low) > ERROR:
            return float(scipy.optimize.brentq(lead, low, high, xtol=1e-7 * low))
    return None
