"""Find a table's shape from its first rows: title, header, units and first row of cells."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.tables.headers import (
    SAMPLE_COLUMNS,
    continues_header,
    ends_preamble,
    holds_units,
    looks_like_header,
)
from fluxplex.tables.numbers import decimal_mark, is_number
from fluxplex.tables.remarks import is_marked, remarks_among, unmarked

HeaderTest = Callable[[Sequence[str]], bool]
Rows = dict[int, list[str]]  # those that hold anything, by the line on which they start

HEADER_ROWS = 20  # how far down a header is looked for
HEAD_ROWS = 200  # from which the layout is found, remarks aside
MAX_COLUMNS = 50_000
_SAMPLE_CELLS = 500  # from which the decimal mark is found
_NO_ROW = re.compile(r"```|sep=.?$|TOA5$|TOACI1$")  # a fence, Excel's hint, a Campbell logger


@dataclass(frozen=True)
class Layout:
    """A table that starts on line `start`, with rows of `width` cells from line `first_row` on."""

    header: list[str] | None
    width: int
    start: int = 1
    first_row: int = 1
    decimal_mark: str | None = None
    notes: tuple[str, ...] = ()


def find_layout(path: Path, head: Rows, is_header: HeaderTest | None, delimiter: str) -> Layout:
    """Look past titles, remarks and rows of units. `path` names the file in messages."""
    head = {line: row for line, row in head.items() if not _NO_ROW.match(row[0])}
    if not head:
        raise InputError(f"{path}: the file is empty")
    if (widest := max(map(len, head.values()))) > MAX_COLUMNS:
        raise InputError(f"{path}: a row has {widest:,} cells; the limit is {MAX_COLUMNS:,}")
    remarks = _remarks(head)
    rows = {line: row for line, row in head.items() if line not in remarks}
    if not rows:
        raise InputError(f"{path}: there are no rows, only remarks")
    start, has_header = _locate(rows, is_header)
    names = rows[start] if has_header else None
    if not has_header:
        width = _commonest(map(len, rows.values()))
        top = next((x for x, row in rows.items() if x >= start and len(row) == width), start)
        above = {line: row for line, row in remarks.items() if line < top}
        below = [row for line, row in rows.items() if line >= top]
        start, names = _remarked_header(above, below, width, is_header) or (start, None)
    notes = [
        f"skipped line {line}, above the table: {' '.join(row).strip()[:60]!r}"
        for line, row in rows.items()
        if line < start
    ]
    if len(notes) > 4:
        notes[3:] = [f"skipped {len(notes) - 3} more lines above the table"]
    body = {line: row for line, row in rows.items() if line >= start + bool(names)}
    while names and len(body) > 1:
        (line, row), *rest = body.items()
        if not continues_header(row, [other for _, other in rest], bool(is_header)):
            break
        pairs = [f"{name} {word}".strip() for name, word in zip(names, row, strict=False)]
        if len(set(names)) < len(names) == len(set(pairs)):  # a header of two levels
            names = pairs
        else:
            notes.append(f"skipped line {line}, a row of units")
        del body[line]
    if not body:
        raise InputError(f"{path}: there are no rows below the header on line {start}")
    cells = list(body.values())
    width = _commonest(map(len, cells))
    header = _fit_header(path, start, names, cells, width) if names else None
    marked = (cell for row in cells for cell in row if "," in cell or "." in cell)
    mark = decimal_mark(islice(marked, _SAMPLE_CELLS))
    if mark is None and delimiter == ";" and any("," in cell for row in cells for cell in row):
        mark = ","
    skipped = [line for line in rows if line < min(body)]
    first = max([start, *skipped]) + 1 if header else start
    if not header:  # the rest of the file may show that a marked row above holds an id after all
        while len(remarks.get(first - 1, ())) == width:
            first -= 1
    return Layout(header, width, start, _after(head, first), mark, tuple(notes))


def _after(head: Rows, line: int) -> int:
    """Where the next row starts: a header's cell may hold several lines."""
    return min(start for start in head if start >= line)


def _remarks(head: Rows) -> Rows:
    marked = {line: row for line, row in head.items() if is_marked(row[0])}
    if not marked:
        return {}
    elsewhere = (cell for row in head.values() for cell in row[1:SAMPLE_COLUMNS])
    width = len(head[max(head)])
    full = [row for line, row in head.items() if line not in marked or len(row) == width]
    first = Counter(row[0] for row in full if is_marked(row[0]))
    remarks = remarks_among(first, elsewhere, max(first.total(), len(full) - 1))  # less a header
    return {
        line: row
        for line, row in marked.items()
        if (row[0] in remarks or len(row) != width)
        and not (row[0] == "#" and len(row) == width > 1 and all(row))  # the name of a counter
    }


def _remarked_header(
    above: Rows, body: list[list[str]], width: int, is_header: HeaderTest | None
) -> tuple[int, list[str]] | None:
    """The last remark above the table that names its columns, as ``# x,y`` does."""
    reach = _commonest(map(_reach, body))
    for line, (first, *rest) in islice(reversed(above.items()), HEADER_ROWS):
        row = [unmarked(first), *rest]
        if not reach <= _reach(row) <= width:
            continue
        if is_header(row) if is_header else looks_like_header(row, body) and not holds_units(row):
            return line, row
    return None


def _commonest(counts: Iterable[int]) -> int:
    """Among the last rows, below any long preamble. Of equally common ones, the largest."""
    return max(Counter(list(counts)[-HEAD_ROWS // 3 :]).items(), key=lambda item: item[::-1])[0]


def _reach(row: list[str]) -> int:
    """How far a row's filled cells go."""
    return len(row) - next((gap for gap, cell in enumerate(reversed(row)) if cell), len(row))


def _locate(rows: Rows, is_header: HeaderTest | None) -> tuple[int, bool]:
    """The line on which the table starts, below any title, and whether it is a header."""
    width, reach = (_commonest(map(size, rows.values())) for size in (len, _reach))
    for line, row in islice(rows.items(), HEADER_ROWS):
        if is_header and _reach(row) <= width and is_header(row):
            return line, True

    def is_in_table(row: list[str], below: list[str]) -> bool:
        return (
            (_reach(row) >= reach and sum(map(bool, row)) > reach / 2)
            or all(is_number(cell) for cell in row if cell)
            or (not is_header and _heads_row_names(row, below))
        )

    lines = (line for line, row in rows.items() if is_in_table(row, rows.get(line + 1, [])))
    start = next(lines, min(rows))
    if is_header:
        return start, False
    lines_on = [line for line in rows if line >= start]
    table = [rows[line] for line in lines_on]
    for place, row in enumerate(table[:HEADER_ROWS]):
        if ends_preamble(table[:place], row, table[place + 1 :]):
            return lines_on[place], True
    return start, looks_like_header(table[0], table[1:])


def _heads_row_names(row: list[str], below: list[str]) -> bool:
    """R leaves the column of row names out of the header."""
    return len(row) == len(below) - 1 > 1 and all(row) and any(map(is_number, below))


def _fit_header(
    path: Path, line: int, header: list[str], body: list[list[str]], width: int
) -> list[str]:
    named, filled = _reach(header), max(_reach(row) for row in body if len(row) == width)
    if len(header) == filled - 1 and len({row[0] for row in body}) == len(body):
        return ["", *header, *[""] * (width - filled)]  # row names, as R writes them
    if named > width or len(header) < filled:
        raise InputError(
            f"{path}, line {line}: the header has {named} names, but the rows have {width} cells"
        )
    return [*header, *[""] * width][:width]
