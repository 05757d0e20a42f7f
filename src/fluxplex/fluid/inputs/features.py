"""What reading gives: the cells to cluster, and all that is needed to explain the result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.fluid.columns import Columns
from fluxplex.tables.names import level_key, natural_order
from fluxplex.tables.numbers import NO_LEVEL, to_numpy


@dataclass
class Scene:
    """Where the rows lie on a raster's grid.

    Attributes:
        shape: Height and width of the whole grid.
        transform: The affine a, b, c, d, e, f from column and line to map coordinates, if any.
        crs: As WKT, if one is declared.
        pixels: (rows,) ascending, line x width + column. A pixel without data is no row.
        lines: The first line of this block, and the one after its last.
        is_sample: Whether the rows are only a sample of the pixels that have data.
    """

    shape: tuple[int, int]
    transform: tuple[float, ...] | None
    crs: str | None
    pixels: np.ndarray
    lines: tuple[int, int]
    is_sample: bool = False

    def image(self, values: np.ndarray, fill: float) -> np.ndarray:
        """(lines, width) the rows' `values` in their places, and `fill` elsewhere."""
        (start, stop), width = self.lines, self.shape[1]
        image = np.full((stop - start) * width, fill, values.dtype)
        image[self.pixels - start * width] = values
        return image.reshape(-1, width)


@dataclass
class Features:
    """A table, a log or a scene, parted into what is clustered and what is only carried along.

    Attributes:
        cells: (rows, features), NaN where missing.
        carried: The other columns as text, a cell for each input row.
        label: The carried column of classes that score the result, if there is one.
        notes: What the user should know about how the input was read.
        known: The carried column of classes that steer it, if there is one.
        has_clock: Whether a clock shows the rows to be in the order of time.
        category: (features,) -1 for a measurement; the 0/1 columns of one category share a
            number. A category of two levels has one column.
        modality: (features,) the place in `modalities` of the file that each comes from.
        are_bands: Whether the features are the bands of a scene.
        window_of: (input rows,) each one's window, if the rows of `cells` are windows.
        recipe: JSON that makes the same features from new files or arrays.
    """

    source: str
    cells: np.ndarray
    names: list[str]
    carried: dict[str, pa.ChunkedArray]
    label: str | None
    notes: list[str]
    known: str | None = None
    has_clock: bool = False
    category: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    modality: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    modalities: list[str] = field(default_factory=list)
    are_bands: bool = False
    window_of: np.ndarray | None = None
    scene: Scene | None = None
    recipe: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Unless said otherwise, the features are measurements of one modality."""
        if not len(self.category):
            self.category = np.full(len(self.names), -1)
        if not len(self.modality):
            self.modality = np.zeros(len(self.names), int)
        self.modalities = self.modalities or [self.source]

    def columns(self) -> Columns:
        """What the numerics need to know besides the cells."""
        return Columns(self.category, self.modality, self.has_clock)

    def class_names(self, column: str | None = None) -> list[str]:
        """The classes in a carried column, by default the label, in the order of their numbers."""
        return self._coded(column)[0]

    def input_classes(self, column: str | None = None) -> np.ndarray:
        """(input rows,) each one's place in `class_names`, or -1 where it has no class."""
        return self._coded(column)[1]

    def classes(self, column: str | None = None) -> np.ndarray:
        """(rows,) as `input_classes`; a window has the commonest class among its rows."""
        names, classes = self._coded(column)
        if self.window_of is None:
            return classes
        keys = (self.window_of * len(names) + classes)[classes >= 0]
        pairs, counts = np.unique(keys, return_counts=True)
        pairs = pairs[np.argsort(-counts, kind="stable")]
        windows, first = np.unique(pairs // max(1, len(names)), return_index=True)
        commonest = np.full(len(self.cells), -1)
        commonest[windows] = pairs[first] % max(1, len(names))
        return commonest

    def per_input(self, values: np.ndarray) -> np.ndarray:
        """Values of the rows of `cells`, repeated for the input rows that each stands for."""
        return values if self.window_of is None else values[self.window_of]

    def _coded(self, column: str | None) -> tuple[list[str], np.ndarray]:
        coded = self.carried[column or self.label or ""].combine_chunks().dictionary_encode()
        words = coded.dictionary.tolist()
        spelling = {level_key(x): x for x in reversed(words) if x.lower() not in NO_LEVEL}
        keys = sorted(spelling, key=natural_order)
        number = {key: place for place, key in enumerate(keys)}
        numbers = np.array([number.get(level_key(word), -1) for word in words], int)
        return [spelling[key] for key in keys], numbers[to_numpy(coded.indices)]


@contextmanager
def naming(features: Features) -> Iterator[None]:
    """Add the file's name to complaints from the numerics, which know only the cells."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{features.source}: {error}") from None
