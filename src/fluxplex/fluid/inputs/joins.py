"""The features of several tables, side by side, with their rows matched by a key."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.features import Features
from fluxplex.report.wording import counted
from fluxplex.tables.numbers import to_numpy
from fluxplex.tables.table import Table

# 7, 007 and 7.0 are one key, and so is a moment as CSV, Parquet and spreadsheets spell it.
_SPELLINGS = (
    (r"^0+(\d+(\.0*)?)$", r"\1"),
    (r"^(\d{4}-\d\d-\d\d)T(\d)", r"\1 \2"),
    (r"^([-\d: ]+)\.0*(Z?)$", r"\1\2"),
    (r"^([-\d: ]+:\d\d)(Z|\+00:?00)$", r"\1"),
    (r"^(\d{4}-\d\d-\d\d \d\d:\d\d)$", r"\1:00"),
    (r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1"),
)


def matched_rows(tables: Sequence[Table], key: str) -> tuple[np.ndarray, list[str]]:
    """(tables, joined rows) each table's row or -1, and notes. No table's row is lost.

    The first table's rows come first, in their order. Only there may a key repeat.
    """
    keys = [table.text(table.find(key)).combine_chunks() for table in tables]
    for table, cells in zip(tables, keys, strict=True):
        if (row := pc.index(cells, "").as_py()) >= 0:
            raise InputError(f"{table.place(row)}: the key {key!r} is empty")
    codes = _coded(keys)
    if max(other.max() for other in codes[1:]) > codes[0].max():  # a key is new
        plain = _coded([_respelled(cells) for cells in keys])
        if all(len(np.unique(a)) == len(np.unique(b)) for a, b in zip(codes, plain, strict=True)):
            codes = plain  # unless that would make two of a table's keys one
    count = max(own.max() for own in codes) + 1
    joined = np.concatenate([codes[0], np.arange(codes[0].max() + 1, count)])
    rows = np.full((len(tables), len(joined)), -1)
    rows[0, : len(tables[0])] = np.arange(len(tables[0]))
    for place, (table, own) in enumerate(zip(tables[1:], codes[1:], strict=True), 1):
        row_of = np.full(count, -1)
        row_of[own] = np.arange(len(own))
        if (repeats := np.flatnonzero(row_of[own] != np.arange(len(own)))).size:
            raise InputError(
                f"{table.place(row_of[own[repeats[0]]])}: the key "
                f"{keys[place][int(repeats[0])].as_py()!r} repeats; only the first table's may"
            )
        rows[place] = row_of[joined]
        if not ((rows[place] >= 0) & (rows[:place] >= 0).any(axis=0)).any():
            raise InputError(
                f"{table.path}: none of its keys, such as {keys[place][0].as_py()!r}, is in "
                f"{tables[0].path}, whose first is {keys[0][0].as_py()!r}"
            )
    notes = [f"joined {len(tables)} tables on {key!r}; each is a modality"]
    for table, own in zip(tables, rows, strict=True):
        if (lacking := np.flatnonzero(own < 0)).size:
            holder = int((rows[:, lacking[0]] >= 0).argmax())
            example = keys[holder][int(rows[holder, lacking[0]])].as_py()
            notes.append(
                f"{table.path.name} lacks {counted(len(lacking), 'row')}, such as {example!r}; "
                "its cells there are missing"
            )
    return rows, notes


def side_by_side(parts: Sequence[Features], rows: np.ndarray, shared: Collection[str]) -> Features:
    """One modality for each part that has features.

    Args:
        rows: As `matched_rows` gives them.
        shared: Carried columns that are one column in whichever parts have them, like the key.
    """
    width = sum(len(part.names) for part in parts)
    block = np.empty((width, rows.shape[1]), np.result_type(*(part.cells for part in parts)))
    names: list[str] = []
    category: list[int] = []
    carried: dict[str, pa.ChunkedArray] = {}
    folded = {name.casefold(): name for name in shared}
    for number, (part, own) in enumerate(zip(parts, rows, strict=True), 1):
        own_block = block[len(names) : len(names) + len(part.names)]
        for target, column in zip(own_block, part.cells.T, strict=True):
            column.astype(block.dtype, copy=False).take(own, out=target, mode="clip")
        own_block[:, np.flatnonzero(own < 0)] = np.nan
        taken, first = set(names), max(category, default=-1) + 1
        names += [f"{name} ({number})" if name in taken else name for name in part.names]
        category += np.where(part.category < 0, -1, part.category + first).tolist()
        for name, cells in part.carried.items():
            cells = cells.take(pa.array(own, mask=own < 0)).fill_null("")
            if (same := folded.get(name.casefold())) in carried:
                carried[same] = pc.if_else(pc.equal(carried[same], ""), cells, carried[same])
            else:
                carried[same or (f"{name} ({number})" if name in carried else name)] = cells
    used = [part for part in parts if part.names]
    return Features(
        source=", ".join(part.source for part in parts),
        cells=block.T,
        names=names,
        carried=carried,
        label=None,
        notes=[f"{part.source}: {note}" for part in parts for note in part.notes],
        has_clock=parts[0].has_clock,
        category=np.array(category, int),
        modality=np.repeat(np.arange(len(used)), [len(part.names) for part in used]),
        modalities=[part.source for part in used],
    )


def _coded(keys: Sequence[pa.Array]) -> list[np.ndarray]:
    """The keys as numbers, in the order in which they first appear."""
    codes = to_numpy(pa.concat_arrays(keys).dictionary_encode().indices)
    return np.split(codes, np.cumsum([len(cells) for cells in keys])[:-1])


def _respelled(keys: pa.Array) -> pa.Array:
    for pattern, replacement in _SPELLINGS:
        keys = pc.replace_substring_regex(keys, pattern, replacement)
    return pc.utf8_lower(keys)
