"""The rule that says whether a multiplex super-diffuses."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

TOLERANCE = 1e-9  # gaps this close, relatively, are equal: rounding never decides a label


def superdiffusive(gaps: ArrayLike) -> NDArray[np.bool_]:
    """Whether the multiplex is connected and at least as fast as its best layer (eq. 2).

    `gaps` is (..., layers + 1): each layer's λ2, then the multiplex's; the result is (...).

    >>> superdiffusive([[1.0, 2.0, 2.5], [1.0, 2.0, 1.5], [0.0, 0.0, 0.0]]).tolist()
    [True, False, False]
    """
    gaps = np.asarray(gaps)
    multiplex, best_layer = gaps[..., -1], gaps[..., :-1].max(axis=-1)
    return (multiplex > 0) & (multiplex >= best_layer * (1 - TOLERANCE))
