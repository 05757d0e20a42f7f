"""The probability that fluid takes an edge: equations 13 and 14 of the paper."""

import numpy as np
from scipy import special


def transition_probabilities(
    distances: np.ndarray, diffusivity: np.ndarray, neighbours: np.ndarray | None = None
) -> np.ndarray:
    """Eq. 13 for each node (row) and each edge (column), with the velocity v = −distance.

    The printed form overflows. With β(t) = t / (eᵗ − 1), x = −v₊ / B₊ and y = −v₋ / B₋, it equals
    β(x) / (β(x) + β(−y)), which is computed in logarithms.

    Args:
        neighbours: Bool, the edges that exist, if not all do.
    """
    exists = np.ones(distances.shape, bool) if neighbours is None else neighbours

    def over_other_edges(quantity: np.ndarray) -> np.ndarray:  # eq. 14; its divisor cancels in y
        return quantity.sum(axis=1, keepdims=True, where=exists) - quantity

    x = distances / diffusivity
    y = over_other_edges(distances) / np.maximum(over_other_edges(diffusivity), 1e-30)
    return special.expit(_log_beta(x) - x - _log_beta(y)) * exists


def _log_beta(t: np.ndarray) -> np.ndarray:
    """log β(−t), for t ≥ 0. It equals log β(t) + t."""
    t = np.maximum(t, 1e-12)
    return np.log(t / -np.expm1(-t))
