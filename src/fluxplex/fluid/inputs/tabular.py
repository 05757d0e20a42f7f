"""Turn one table's columns into features, as their descriptions say."""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.fluid.inputs import categories, roles
from fluxplex.fluid.inputs.codes import Gaps, blank_codes
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.logs import is_log
from fluxplex.fluid.inputs.recipe import Column
from fluxplex.report.wording import counted, some
from fluxplex.tables.cells import THREADS
from fluxplex.tables.numbers import Numbers
from fluxplex.tables.table import Table

_Result = TypeVar("_Result")
_MANY_CELLS = 300_000  # from which threads pay


def make(table: Table, columns: Sequence[Column], gaps: Gaps) -> Features:
    """The features that `columns` describe, from new rows. The table has them under those names."""
    measured = [column for column in columns if column.levels is None]
    block, numbers = parsed(table, [column.name for column in measured])
    for column in measured:
        found = numbers[column.name]
        if column.unit and found.unit and found.unit != column.unit:
            raise InputError(
                f"{table.path}: {column.name!r} is in {found.unit}, but was in {column.unit}"
            )
        if len(roles.stray_words(table, column.name, found)) > 1 and np.isnan(found.values).all():
            word = table.text(column.name)[int(found.strays[0])].as_py()
            raise InputError(
                f"{table.place(found.strays[0])}: {column.name!r} held numbers, "
                f"but here holds text such as {word[:30]!r}"
            )
    notes = number_notes(table, measured, numbers)
    features = assembled(table, block, columns, gaps, notes, is_new=True)
    features.has_clock = is_log(table, {name: own.values for name, own in numbers.items()})
    return features


def parsed(table: Table, names: Sequence[str]) -> tuple[np.ndarray, dict[str, Numbers]]:
    """(columns, rows) as numbers, in single precision if the file has no more."""
    types = {table.columns[name].type for name in names}
    block = np.empty((len(names), len(table)), "f4" if types == {pa.float32()} else "f8")
    work = block.size if pa.string() in types else block.size // 10  # numbers are only copied

    def parse(place: int) -> Numbers:
        numbers = table.numbers(names[place], out=block[place])
        _ = numbers.ends  # found now, while the column is in the processor's cache
        return numbers

    return block, dict(zip(names, for_each_column(parse, len(names), work), strict=True))


def for_each_column(work: Callable[[int], _Result], columns: int, cells: int) -> list[_Result]:
    """The work for each column, shared among threads if there are many cells."""
    if cells < _MANY_CELLS:
        return list(map(work, range(columns)))
    shares = np.array_split(np.arange(columns), 3 * THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        results = pool.map(lambda share: list(map(work, share.tolist())), shares)
        return [result for share in results for result in share]


def assembled(
    table: Table,
    block: np.ndarray,
    columns: Sequence[Column],
    gaps: Gaps,
    notes: list[str],
    is_new: bool,
) -> Features:
    """`block` starts with the measurements among `columns`; the categories are added to them."""
    measured = [column for column in columns if column.levels is None]
    cells, code_notes = blank_codes(block[: len(measured)].T, measured, gaps, False, is_new)
    notes = [*table.notes, *notes, *code_notes]
    levelled = columns[len(measured) :]
    widths = [len(measured), *(column.width for column in levelled)]
    if levelled:
        whole = np.empty((sum(widths), len(table)), block.dtype)
        whole[: len(measured)], cells = cells.T, whole.T
        outs = np.split(whole, np.cumsum(widths))[1:]

        def fill(place: int) -> list[str]:
            column = levelled[place]
            return categories.one_hot(table.text(column.name), column, gaps.words, outs[place])

        notes += [note for own in for_each_column(fill, len(levelled), whole.size) for note in own]
    used = {column.name for column in columns}
    return Features(
        source=str(table.path),
        cells=cells,
        names=[name for column in columns for name in categories.feature_names(column)],
        carried={name: table.text(name) for name in table.columns if name not in used},
        label=None,
        notes=notes,
        category=np.repeat(np.arange(-1, len(levelled)), widths),
    )


def number_notes(
    table: Table, columns: Sequence[Column], numbers: Mapping[str, Numbers]
) -> list[str]:
    notes = []
    if units := [f"{column.name!r} in {column.unit}" for column in columns if column.unit]:
        notes.append(f"read as numbers with a unit: {some(units)}")
    for name in (column.name for column in columns):
        has_infinity = any(map(math.isinf, numbers[name].ends))
        infinite = np.flatnonzero(np.isinf(numbers[name].values) if has_infinity else ())
        for fault, rows in (("no number", numbers[name].strays), ("an infinity", infinite)):
            if len(rows):
                first: pa.Scalar = table.text(name)[int(rows[0])]
                notes.append(
                    f"{name!r}: took {counted(len(rows), 'cell')} with {fault} for missing, the "
                    f"first {first.as_py()[:40]!r} ({table.place(rows[0])})"
                )
    return notes
