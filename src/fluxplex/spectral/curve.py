"""λ2 over a whole range of couplings from a few solves, as accurately as a picture can show."""

from functools import partial

import numpy as np

from fluxplex.spectral.connectivity import Layers, fiedler
from fluxplex.spectral.laplacian import SupraLaplacian, Vector

# How far apart the bounds may stay, as a share of λ2's limit, where solves are quick and where not.
# The upper bound is usually far closer than that.
_FINE, _COARSE, _QUICK_SIZE = 0.005, 0.05, 10_000


def gap_curve(layers: Layers, marked: list[float]) -> tuple[Vector, Vector]:
    """Couplings from where λ2 is still small to where it nears its limit, and λ2 at each.

    λ2 is concave and rising in w, so chords between solved points bound it from below. The Ritz
    value in the span of their eigenvectors bounds it from above, and is what is returned. Each
    solve goes where the two bounds are furthest apart.

    Args:
        marked: Couplings that must be among those returned.
    """
    laplacian = SupraLaplacian(layers)
    tolerance = _FINE if laplacian.size <= _QUICK_SIZE else _COARSE
    solve = partial(fiedler, layers, residual=tolerance / 5)
    limit, vector = solve()
    low, high = _range(laplacian, limit, vector.ravel()) if limit else (0.01, 100.0)
    ends = min([low, *np.divide(marked, 2)]), max([high, *np.multiply(marked, 5)])
    shown = np.union1d(np.geomspace(*ends, 200), marked)
    if not limit:
        return shown, np.zeros(len(shown))
    couplings = shown.clip(max=100 * high)  # further on, λ2 is flat and rounding would swamp it

    # Values that differ only between layers even out at exactly M w.
    apart = np.repeat(np.arange(len(layers)) - (len(layers) - 1) / 2, laplacian.n_nodes)
    vectors, solved = [apart, vector.ravel()], {0.0: 0.0}
    while True:
        upper = _ritz_values(laplacian, vectors, couplings)
        doubt = upper - np.interp(couplings, *np.transpose(sorted(solved.items())))
        doubt[np.isin(couplings, list(solved))] = 0  # whatever rounding says
        if doubt.max() <= tolerance * limit:
            return shown, upper
        # A solve settles much of what lies above it, so take the first that is nearly the worst.
        coupling = couplings[np.argmax(doubt > 0.9 * doubt.max())]
        solved[coupling], vector = solve(coupling)
        vectors.append(vector.ravel())


def _range(laplacian: SupraLaplacian, limit: float, x: Vector) -> Vector:
    """λ2 is at most M w, and the limit's vector x leaves it short by less than |L x|² / (M w)."""
    strain = np.linalg.norm(laplacian.within(x)) / np.linalg.norm(x) * laplacian.unit / limit
    return np.array([0.1, 50 * strain**2]) * limit / laplacian.n_layers


def _ritz_values(laplacian: SupraLaplacian, vectors: list[Vector], couplings: Vector) -> Vector:
    basis = np.array(vectors)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    lengths, mix = np.linalg.eigh(basis @ basis.T)
    kept = lengths > 1e-8  # the same vector may come twice
    basis = (mix[:, kept] / np.sqrt(lengths[kept])).T @ basis
    within = basis @ np.transpose([laplacian.within(x) for x in basis]) * laplacian.unit
    between = basis @ np.transpose([laplacian.between(x) for x in basis])
    return np.linalg.eigvalsh(within + couplings[:, None, None] * between)[:, 0]
