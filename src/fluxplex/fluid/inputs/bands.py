"""What every file of a scene offers, whatever its format: bands on a grid, read by lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass
class Bands:
    """An open raster or cube.

    Attributes:
        names: The bands' own, or None where the file gives none.
        dtype: The float type that holds its values exactly.
        read: From bands and a first and a stop line, (bands, lines, width) with NaN for no data.
        transform: As in `Scene`.
    """

    path: Path
    count: int
    shape: tuple[int, int]
    dtype: np.dtype
    read: Callable[[Sequence[int], int, int], np.ndarray]
    names: list[str] | None = None
    transform: tuple[float, ...] | None = None
    crs: str | None = None
    notes: list[str] = field(default_factory=list)
