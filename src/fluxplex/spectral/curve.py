"""λ2 of undirected layers at all couplings from a few solves, as well as a picture can show."""

import numpy as np

from fluxplex.spectral.connectivity import Layers
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.laplacian import SupraLaplacian, Vector
from fluxplex.spectral.modes import fiedler
from fluxplex.spectral.threads import serial_libraries

# How far apart the bounds may stay, as a share of λ2's limit, where solves are quick and where not.
# The upper bound is usually far closer than that.
_FINE, _COARSE, _QUICK_SIZE = 0.005, 0.05, 10_000


@serial_libraries()
def gap_curve(layers: Layers, links: Coupling, marked: list[float]) -> tuple[Vector, Vector]:
    """Couplings from where λ2 is still small to where it nears its limit, and λ2 at each.

    λ2 is concave and rising in w, so chords between solved points bound it from below. The Ritz
    value in the span of their eigenvectors bounds it from above, and is what is returned. Each
    solve goes where the two bounds are furthest apart.

    Args:
        layers: Connected together.
        marked: Couplings that must be among those returned.
    """
    laplacian, mu = SupraLaplacian(layers, links.at(1)), links.gap(len(layers))
    tolerance = _FINE if laplacian.size <= _QUICK_SIZE else _COARSE

    def solve(strength: float | None) -> tuple[float, Vector]:
        value, vector = fiedler(layers, links.at(strength), residual=tolerance / 5)
        return value, laplacian.flatten(vector)

    limit, vector = solve(None)
    # The limit's vector x leaves λ2 short by less than |L x|² / (μw).
    strain = np.linalg.norm(laplacian.within(vector)) * laplacian.unit / limit
    low, high = 0.1 * limit / len(layers), 50 * strain**2 * limit / mu
    ends = min([low, *np.divide(marked, 2)]), max([high, *np.multiply(marked, 5)])
    shown = np.union1d(np.geomspace(*ends, 200), marked)
    couplings = shown.clip(max=100 * high)  # further on, λ2 is flat and rounding would swamp it

    # Values that differ only between layers even out at exactly μw, if every copy is present.
    slowest = np.linalg.eigh(links.laplacian(len(layers)))[1][:, 1:2]
    apart = laplacian.flatten(np.broadcast_to(slowest, laplacian.rows.shape))
    vectors, solved = [x for x in (apart - apart.mean(), vector) if x.std() > 1e-9], {0.0: 0.0}
    while True:
        upper = _ritz_values(laplacian, vectors, couplings)
        doubt = upper - np.interp(couplings, *np.transpose(sorted(solved.items())))
        doubt[np.isin(couplings, list(solved))] = 0  # whatever rounding says
        if doubt.max() <= tolerance * limit:
            return shown, upper
        # A solve settles much of what lies above it, so take the first that is nearly the worst.
        coupling = couplings[np.argmax(doubt > 0.9 * doubt.max())]
        solved[coupling], vector = solve(coupling)
        vectors.append(vector)


def _ritz_values(laplacian: SupraLaplacian, vectors: list[Vector], couplings: Vector) -> Vector:
    basis = np.array(vectors)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    lengths, mix = np.linalg.eigh(basis @ basis.T)
    kept = lengths > 1e-8  # the same vector may come twice
    basis = (mix[:, kept] / np.sqrt(lengths[kept])).T @ basis
    within = basis @ np.transpose([laplacian.within(x) for x in basis]) * laplacian.unit
    between = basis @ np.transpose([laplacian.between(x) for x in basis])
    return np.linalg.eigvalsh(within + couplings[:, None, None] * between)[:, 0]
