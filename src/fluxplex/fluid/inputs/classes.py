"""The known classes of a table's rows or a scene's pixels, and which values mean "no class"."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.bands import Bands
from fluxplex.fluid.inputs.codes import Gaps, is_conventional, spelled
from fluxplex.tables.numbers import NO_LEVEL

MAX_CLASSES = 1000  # in a raster; with more, it holds a measurement


@dataclass
class ClassBand:
    """A band of `file` whose `values` are classes. Any other value is none."""

    file: Bands
    band: int
    values: np.ndarray
    notes: list[str]

    def numbers(self, start: int, stop: int) -> np.ndarray:
        """(pixels,) of those lines: each one's place in `values`, or the place after the last."""
        cells = self.file.read([self.band], start, stop).ravel()
        places = np.searchsorted(self.values, cells).astype(np.int16)
        places[np.append(self.values, np.nan)[places] != cells] = len(self.values)
        return places

    def text(self, numbers: np.ndarray) -> pa.ChunkedArray:
        return pa.chunked_array([pa.array([*map(spelled, self.values.tolist()), ""]).take(numbers)])


def class_band(file: Bands, band: int, strips: Iterable[tuple[int, int]], gaps: Gaps) -> ClassBand:
    counts = Counter[float]()
    for start, stop in strips:
        cells = file.read([band], start, stop)
        values, numbers = np.unique(cells[np.isfinite(cells)], return_counts=True)
        counts.update(dict(zip(values.tolist(), numbers.tolist(), strict=True)))
        if len(counts) > MAX_CLASSES:
            raise InputError(f"{file.path}: has over {MAX_CLASSES:,} values, so holds no classes")
    has_gaps = counts.total() < file.shape[0] * file.shape[1]
    void = _no_class(counts, gaps, () if has_gaps else (0.0, -1.0, 255.0))
    values = np.array(sorted(counts.keys() - void))
    return ClassBand(file, band, values, _notes(file.path.name, map(spelled, sorted(void))))


def blanked(
    name: str, cells: pa.ChunkedArray, gaps: Gaps, is_known: bool
) -> tuple[pa.ChunkedArray, list[str]]:
    """A column of classes, emptied where it says that there is none."""
    found = cells.value_counts()
    words = dict(zip(*(field.tolist() for field in found.flatten()), strict=True))
    numeric = {x: float(x) for x in words if x.removeprefix("-").replace(".", "", 1).isdecimal()}
    has_gaps = any(word.lower() in NO_LEVEL for word in words)
    counts: dict[Any, int] = {numeric.get(word, word): count for word, count in words.items()}
    backgrounds = (-1, "None", "none", "unknown", "Unknown") if is_known and not has_gaps else ()
    # Classes may well be numbered up to 99 or 999, so only negative codes are conventional.
    void = _no_class(counts, gaps, backgrounds, below=0)
    blank = [x for x in words if numeric.get(x, x) in void or x.casefold() in gaps.words]
    if not blank:
        return cells, []
    return pc.if_else(pc.is_in(cells, pa.array(blank)), "", cells), _notes(repr(name), blank)


def _no_class(
    counts: Mapping[Any, int], gaps: Gaps, backgrounds: Iterable[Any], below: float = np.inf
) -> set[Any]:
    """The no-data codes, and one of the `backgrounds` if it outnumbers each of several classes."""
    void = {value for value in counts if value in gaps.numbers}
    if not gaps.is_automatic:
        return void
    numbers = [x for x in counts if isinstance(x, float) and x < below and not 0 < x < 9999]
    void |= {x for x in numbers if is_conventional(np.array(x))}
    for value in () if void else backgrounds:
        others = [count for other, count in counts.items() if other != value]
        if len(others) > 1 and counts.get(value, 0) > 2 * max(others):
            return {value}
    return void


def _notes(name: str, values: Iterable[str]) -> list[str]:
    return [f"{name}: took {value} to mean that there is no class" for value in values]
