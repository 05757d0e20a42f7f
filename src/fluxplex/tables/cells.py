"""What each reader of a format gives: a layout, and the cells below it."""

import os
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fluxplex.report.wording import counted
from fluxplex.tables.layout import Layout
from fluxplex.tables.numbers import to_numpy
from fluxplex.tables.remarks import MARKS, is_marked, remarks_among

THREADS = min(8, len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)


class Cells(NamedTuple):
    """Trimmed text or stored numbers, a column at a time, with each row's line."""

    layout: Layout
    columns: list[pa.ChunkedArray]
    lines: NDArray[np.int64]
    index: tuple[str, ...] = ()  # type: ignore[assignment]
    categorical: tuple[str, ...] = ()

    def noting(self, note: str) -> "Cells":
        return self._replace(layout=replace(self.layout, notes=(*self.layout.notes, note)))


def without_remarks(cells: Cells) -> Cells:
    """Drop the rows that were commented out, and yet have a row's width."""
    first = _marked(cells.columns[0])
    if not first:
        return cells
    elsewhere = (cell for column in cells.columns[1:] for cell in _marked(column))
    if not (remarks := remarks_among(first, elsewhere, len(cells.lines))):
        return cells
    keep = pc.invert(pc.is_in(cells.columns[0], pa.array(remarks)))
    dropped = cells.lines[~to_numpy(keep)]
    note = f"skipped {counted(len(dropped), 'row')} commented out, from line {dropped[0]} on"
    columns = [column.filter(keep) for column in cells.columns]
    return cells._replace(columns=columns, lines=cells.lines[to_numpy(keep)]).noting(note)


def _marked(cells: pa.ChunkedArray) -> dict[str, int]:
    """How often each cell with a leading mark occurs."""
    if not pa.types.is_string(cells.type):
        return {}
    found = cells.filter(pc.or_(*(pc.starts_with(cells, mark) for mark in MARKS))).value_counts()
    counts = zip(*(field.tolist() for field in found.flatten()), strict=True)
    return {cell: count for cell, count in counts if is_marked(cell)}
