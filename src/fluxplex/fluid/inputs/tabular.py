"""One table's features: chosen and described the first time, and made the same way later."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.fluid.inputs import categories, clocks, roles
from fluxplex.fluid.inputs.codes import Gaps, blank_codes, learn_codes
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.recipe import Column
from fluxplex.report.wording import counted, some
from fluxplex.tables.cells import THREADS
from fluxplex.tables.numbers import Numbers
from fluxplex.tables.table import Table

MAX_COLUMNS = 10_000  # well past the features that a fit takes, so not worth parsing
_USE = "list it under `use` (--use) to cluster on it"
_Result = TypeVar("_Result")
_MANY_CELLS = 300_000  # from which threads pay


def choose(
    table: Table, options: Options, reasons: Mapping[str, str], forced: Sequence[str]
) -> tuple[Features, list[Column]]:
    """Decide which columns are features, and make them: measurements first, then categories.

    Args:
        reasons: Why certain columns are not features, as the user asked.
        forced: Columns that are, whatever they look like.
    """
    gaps, wanted = Gaps.of(options.missing), set(forced)
    reasons = {name: "it names the rows" for name in table.index if name not in wanted} | {
        **reasons
    }
    names = [name for name in table.columns if name not in reasons]
    if len(names) > MAX_COLUMNS:
        raise InputError(
            f"{table.path}: {len(names):,} columns are too many to cluster on; are its rows the "
            "features? Otherwise leave some out, as with --ignore 5001-" + str(len(table.columns))
        )
    block, numbers = _parsed(table, names)
    measured = {
        name: numbers[name].values
        for name in names
        if name not in table.categorical
        and roles.is_measurement(table, name, numbers[name], gaps.words)
    }
    parts = clocks.date_parts(measured)
    texts = [name for name in names if name not in measured]
    found = _each(
        lambda i: categories.levels_of(table.text(texts[i]), gaps.words),
        len(texts),
        len(texts) * len(table),
    )
    levels_of, levelled = dict(zip(texts, found, strict=True)), []
    for name in names:
        if name not in measured:
            levels = levels_of[name]
            if reason := _against_category(table, name, levels, name in wanted, options.categories):
                reasons[name] = reason
            else:
                levelled.append(Column(name, levels=levels))
        elif name not in wanted:
            reason = "it is part of a date" * (name in parts) or roles.suspicion(
                name, measured[name]
            )
            reasons |= {name: f"{reason}; {_USE}"} if reason else {}
    has_clock = _has_clock(table, measured, parts)

    columns = [Column(x, unit=numbers[x].unit) for x in measured if x not in reasons]
    notes = [f"{x!r} is not a feature: {reasons[x]}" for x in table.columns if x in reasons]
    notes += _number_notes(table, columns, numbers)
    place_of = {name: place for place, name in enumerate(names)}
    for place, column in enumerate(columns):  # close the ranks, without a second copy
        if place_of[column.name] != place:
            block[place] = block[place_of[column.name]]
    learn_codes(block[: len(columns)].T, columns, gaps)
    if levelled:
        listed = some([f"{x.name!r} ({len(x.levels or ())} levels)" for x in levelled], 10)
        notes.append(f"took for categories: {listed}")
    columns += levelled
    features = _assembled(table, block, columns, gaps, notes, is_new=False)
    features.has_clock = has_clock
    return features, columns


def make(table: Table, columns: Sequence[Column], gaps: Gaps) -> Features:
    """The features that `columns` describe, from new rows. The table has them under those names."""
    measured = [column for column in columns if column.levels is None]
    block, numbers = _parsed(table, [column.name for column in measured])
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
    others = [name for name in table.columns if name not in numbers]
    times = {
        name: table.numbers(name).values for name in others if _starts_with_number(table, name)
    }
    notes = _number_notes(table, measured, numbers)
    features = _assembled(table, block, columns, gaps, notes, is_new=True)
    features.has_clock = _has_clock(table, times, clocks.date_parts(times), skip=list(numbers))
    return features


def _starts_with_number(table: Table, name: str) -> bool:
    first = table.text(name, 1)[0].as_py()
    return first.replace(".", "", 1).replace(",", "", 1).isdecimal()


def _parsed(table: Table, names: Sequence[str]) -> tuple[np.ndarray, dict[str, Numbers]]:
    """(columns, rows) as numbers, in single precision if the file has no more."""
    is_single = {table.columns[name].type for name in names} == {pa.float32()}
    block = np.empty((len(names), len(table)), "f4" if is_single else "f8")

    def parse(place: int) -> Numbers:
        return table.numbers(names[place], out=block[place])

    return block, dict(zip(names, _each(parse, len(names), block.size), strict=True))


def _each(work: Callable[[int], _Result], columns: int, cells: int) -> list[_Result]:
    """The work for each column, shared among threads if there are many cells."""
    if cells < _MANY_CELLS:
        return list(map(work, range(columns)))
    shares = np.array_split(np.arange(columns), 3 * THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        results = pool.map(lambda share: list(map(work, share.tolist())), shares)
        return [result for share in results for result in share]


def _assembled(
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

        notes += [note for own in _each(fill, len(levelled), whole.size) for note in own]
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


def _against_category(
    table: Table, name: str, levels: Sequence[str], is_forced: bool, takes_all: bool
) -> str:
    """Why a column that is no measurement is no category either, or nothing."""
    if not levels:
        return "it is empty"
    if is_forced and len(levels) > categories.MAX_LEVELS:
        raise InputError(
            f"{table.path}: {name!r} cannot be used: it holds neither numbers nor at most "
            f"{categories.MAX_LEVELS} levels, but text such as {levels[0][:30]!r}"
        )
    if is_forced:
        return ""
    if clocks.is_date(levels[0]):
        return f"it holds dates or times, such as {levels[0][:30]!r}"
    holds = f"it holds text, such as {levels[0][:30]!r}"
    if not categories.has_few(levels, len(table)):
        return holds
    if reason := roles.suspicion_of_name(name):
        return f"{reason}; {_USE}"
    return "" if takes_all else f"{holds}; `use` (--use) or `categories` (--categories) takes it"


def _has_clock(
    table: Table, numeric: Mapping[str, np.ndarray], parts: Sequence[str], skip: Sequence[str] = ()
) -> bool:
    if parts and clocks.runs_in_order(np.column_stack([numeric[name] for name in parts])):
        return True
    if any(clocks.is_clock(x, v) and clocks.runs_in_order(v[:, None]) for x, v in numeric.items()):
        return True
    texts = [x for x in table.columns.keys() - numeric.keys() - set(skip) if _is_dated(table, x)]
    step = max(1, len(table) // clocks.SAMPLE_ROWS)
    samples = [table.text(name, clocks.SAMPLE_ROWS) for name in texts]
    samples += [table.text(x).take(np.arange(0, len(table), step)) for x in texts if step > 1]
    return any(clocks.is_text_clock(sample.to_pylist()) for sample in samples)


def _is_dated(table: Table, name: str) -> bool:
    return any(map(clocks.is_date, table.text(name, 5).to_pylist()))


def _number_notes(
    table: Table, columns: Sequence[Column], numbers: Mapping[str, Numbers]
) -> list[str]:
    notes = []
    if units := [f"{column.name!r} in {column.unit}" for column in columns if column.unit]:
        notes.append(f"read as numbers with a unit: {some(units)}")
    for name in (column.name for column in columns):
        infinite = np.flatnonzero(np.isinf(numbers[name].values))
        for fault, rows in (("no number", numbers[name].strays), ("an infinity", infinite)):
            if len(rows):
                first: pa.Scalar = table.text(name)[int(rows[0])]
                notes.append(
                    f"{name!r}: took {counted(len(rows), 'cell')} with {fault} for missing, the "
                    f"first {first.as_py()[:40]!r} ({table.place(rows[0])})"
                )
    return notes
