"""Principal components, at a cost that does not grow with the cube of a wide table's columns."""

import numpy as np
from scipy import linalg

_EXACT_COLUMNS = 200


def principal_axes(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading variances (count,), descending, and axes (m, count) of (rows, m) points.

    A wide table is first projected on its leading subspace, by the randomised range finder of
    Halko, Martinsson and Tropp (2011) with two power iterations.
    """
    rows, m = centred.shape
    basis = None
    if m > max(_EXACT_COLUMNS, count + 20):
        basis = np.random.default_rng(0).standard_normal((m, min(rows, count + 20)), "f4")
        for _ in range(3):
            basis = linalg.qr(centred.T @ (centred @ basis), mode="economic")[0]
        centred = centred @ basis
    centred = centred.astype(float)
    variances, axes = np.linalg.eigh(centred.T @ centred / rows)
    variances, axes = np.maximum(variances[::-1][:count], 0), axes[:, ::-1][:, :count]
    return variances, (axes if basis is None else basis @ axes).astype("f4")
