"""Tables with the same columns, one below the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.report.wording import shown
from fluxplex.tables.numbers import Numbers
from fluxplex.tables.table import Table


@dataclass(frozen=True)
class Appended(Table):
    """Each part keeps its own decimal mark and its own lines. `starts` are their first rows."""

    parts: Sequence[Table] = ()
    starts: Sequence[int] = ()

    def place(self, row: int | None = None) -> str:
        part = int(np.searchsorted(self.starts, row or 0, "right")) - 1
        return self.parts[part].place(None if row is None else row - self.starts[part])

    def numbers(self, name: str, out: np.ndarray | None = None) -> Numbers:
        if name not in self.parts[0].columns:
            return super().numbers(name, out)
        found = [part.numbers(part.find(name)) for part in self.parts]
        if len(units := list(dict.fromkeys(x.unit for x in found if x.unit))) > 1:
            raise InputError(f"{self.path}: {name!r} is in {units[0]}, but also in {units[1]}")
        strays = [x.strays + start for x, start in zip(found, self.starts, strict=True)]
        values = np.concatenate([x.values for x in found], out=out)
        return Numbers(values, np.concatenate(strays), "".join(units))


def appended(parts: Sequence[Table], names: Sequence[str]) -> Appended:
    """The columns `names`, which every part has, and one that names each row's file."""
    first, columns = parts[0], {}
    for name in names:
        pieces = [part.columns[part.find(name)] for part in parts]
        if len({piece.type for piece in pieces}) > 1:
            pieces = [part.text(part.find(name)) for part in parts]
        columns[name] = pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks])
    origin = next(x for x in ("file", "input file", "input file (2)") if x not in first.columns)
    columns[origin] = pa.chunked_array([pa.repeat(shown(str(x.path)), len(x)) for x in parts])
    notes = [f"{part.path}: {note}" for part in parts for note in part.notes]
    notes.append(f"put the rows of {len(parts)} tables with the same columns below each other")
    lines = np.concatenate([part.lines for part in parts])
    starts = np.cumsum([0, *map(len, parts[:-1])]).tolist()
    shape = first.has_header, notes, None, first.start, (*first.index, origin), first.categorical
    return Appended(first.path, columns, lines, *shape, parts, starts)
