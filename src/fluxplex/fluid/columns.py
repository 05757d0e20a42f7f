"""What is known of a table beside its cells."""

from typing import NamedTuple

import numpy as np


class Columns(NamedTuple):
    """How the n columns belong together, and whether the order of the rows means anything.

    Attributes:
        category: (n,) int, -1 for a measurement. The 0/1 columns that one-hot encode one variable
            share a number.
        modality: (n,) int, the sensor or file that each column comes from.
        ordered: Whether the rows are in time order. Only then may a fit use their order.
    """

    category: np.ndarray
    modality: np.ndarray
    ordered: bool = False

    @classmethod
    def plain(cls, n: int) -> "Columns":
        """Measurements of one modality, in rows whose order means nothing."""
        return cls(np.full(n, -1), np.zeros(n, int))
