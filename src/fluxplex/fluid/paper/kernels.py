"""Eq. 17 and the alternatives of table V. The command line lists them, so NumPy is not imported."""

from collections.abc import Callable
from math import e
from typing import Any

# From the (m,) features of one row to their (m, m) affinities.
KERNELS: dict[str, Callable[[Any], Any]] = {
    "gaussian": lambda x: e ** (-((x[:, None] - x) ** 2) / 2),
    "euclidean": lambda x: abs(x[:, None] - x),
    "linear": lambda x: x[:, None] * x + 1,
    "polynomial": lambda x: (x[:, None] * x + 1) ** 2,
}
