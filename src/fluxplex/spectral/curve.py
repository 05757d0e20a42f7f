"""λ2 over a whole range of couplings from a few solves, as accurately as a picture can show."""

import numpy as np

from fluxplex.spectral.connectivity import Layers, fiedler
from fluxplex.spectral.laplacian import SupraLaplacian, Vector

# How far apart the bounds may stay, as a share of λ2's limit, where solves are quick and where not.
# The upper bound is usually far closer than that.
_FINE, _COARSE, _QUICK_SIZE = 0.005, 0.05, 10_000
_RESIDUAL = 0.01  # which leaves an eigenvalue wrong by about its square


def gap_curve(layers: Layers, marked: list[float]) -> tuple[Vector, Vector]:
    """Couplings from where λ2 is still small to where it nears its limit, and λ2 at each.

    λ2 is concave and rising in w, so chords between solved points bound it from below. The Ritz
    value in the span of their eigenvectors bounds it from above, and is what is returned. Each
    solve goes where the two bounds are furthest apart.

    Args:
        marked: Couplings that must be among those returned.
    """
    laplacian = SupraLaplacian(layers)
    limit, vector = fiedler(layers, residual=_RESIDUAL)
    low, high = _range(laplacian, limit, vector.ravel()) if limit else (0.01, 100.0)
    low, high = min([low, *np.divide(marked, 2)]), max([high, *np.multiply(marked, 5)])
    couplings = np.union1d(np.geomspace(low, high, 200), marked)
    if not limit:
        return couplings, np.zeros(len(couplings))

    # Values that differ only between layers even out at exactly M w.
    apart = np.repeat(np.arange(len(layers)) - (len(layers) - 1) / 2, laplacian.n_nodes)
    vectors, solved = [apart, vector.ravel()], {0.0: 0.0}
    tolerance = limit * (_FINE if laplacian.size <= _QUICK_SIZE else _COARSE)
    while True:
        upper = _ritz_values(laplacian, vectors, couplings)
        doubt = upper - np.interp(couplings, *np.transpose(sorted(solved.items())))
        doubt[np.isin(couplings, list(solved))] = 0  # whatever rounding says
        if doubt.max() <= tolerance:
            return couplings, upper
        # A solve settles much of what lies above it, so take the first that is nearly the worst.
        place = np.argmax(doubt > 0.9 * doubt.max())
        solved[couplings[place]], vector = fiedler(layers, couplings[place], _RESIDUAL)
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
