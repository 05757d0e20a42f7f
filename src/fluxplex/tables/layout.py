"""Find a table's shape from its first rows: title, header, units and first row of cells."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.tables.numbers import MISSING_WORDS, decimal_mark, is_number
from fluxplex.tables.remarks import is_marked, remarks_among, unmarked

HeaderTest = Callable[[Sequence[str]], bool]
Rows = dict[int, list[str]]  # those that hold anything, by the line on which they start

HEADER_ROWS = 20  # how far down a header is looked for
HEAD_ROWS = 200  # from which the layout is found, remarks aside
MAX_COLUMNS = 50_000
_SAMPLE_CELLS = 1_000  # from which the decimal mark is found
_SAMPLE_COLUMNS = 100  # from which further lines of the header are told
_NO_ROW = re.compile(r"```|sep=.?$|TOA5$|TOACI1$")  # a fence, Excel's hint, a Campbell logger
_PLAIN_UNIT = re.compile(r"^[(\[%°]|/|^deg")  # unlike "a" or "m", this is nothing else
_UNIT = re.compile(
    r"(?i)[(\[%°].*|[a-zµ]{1,4}\^?\d?/\w.*|deg.*|[kmµunch]?(m|g|s|v|a|w|l|pa|hz|bar)|[kcf]|pp[mb]|"
    r"sec|min|h|volts?|percent|utc|avg|smp|tot|std"
)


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
    while names and len(body) > 1 and _continues_header(list(body.values()), bool(is_header)):
        notes.append(f"skipped line {min(body)}, a row of units")
        del body[min(body)]
    if not body:
        raise InputError(f"{path}: there are no rows below the header on line {start}")
    cells = list(body.values())
    width = _commonest(map(len, cells))
    header = _fit_header(path, start, names, cells, width) if names else None
    mark = decimal_mark(islice((cell for row in cells for cell in row), _SAMPLE_CELLS))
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
    elsewhere = (cell for row in head.values() for cell in row[1:_SAMPLE_COLUMNS])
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
        if is_header(row) if is_header else _names_columns(row, body):
            return line, row
    return None


def _names_columns(row: list[str], body: list[list[str]]) -> bool:
    is_units = sum(bool(_UNIT.fullmatch(cell)) for cell in row) > len(row) / 3 and (
        len(set(row)) < len(row) or any(_PLAIN_UNIT.search(cell) for cell in row)
    )
    return not is_units and _looks_like_header(row, body)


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
    below = [row for line, row in rows.items() if line > start]
    return start, not is_header and _looks_like_header(rows[start], below)


def _looks_like_header(row: Sequence[str], below: Sequence[list[str]]) -> bool:
    """Words above numbers, words that never come again, or a rising scale such as wavelengths."""
    words = [place for place, cell in enumerate(row) if not is_number(cell)]
    named = [place for place in words if row[place].lower() not in MISSING_WORDS]
    fresh = [place for place in named[:_SAMPLE_COLUMNS] if not _recurs(row, place, below)]
    if len(words) == len(row):
        return len(fresh) >= len(named[:_SAMPLE_COLUMNS]) / 2
    if any(is_number(other[i]) for other in below[:6] for i in fresh if i < len(other)):
        return True
    return _rises(row) and not any(map(_rises, below[:3]))


def _recurs(row: Sequence[str], place: int, below: Sequence[list[str]]) -> bool:
    """Whether a cell comes again in its column, other than in a copy of its whole row."""
    return any(other[place : place + 1] == [row[place]] and other != row for other in below[:60])


def _rises(row: Sequence[str]) -> bool:
    scale = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
    counts = len(scale) > 1 and scale == list(range(len(scale)))
    return counts or (len(scale) > 7 and all(a < b for a, b in pairwise(scale)))


def _heads_row_names(row: list[str], below: list[str]) -> bool:
    """R leaves the column of row names out of the header."""
    return len(row) == len(below) - 1 > 1 and all(row) and any(map(is_number, below))


def _continues_header(rows: list[list[str]], is_edges: bool) -> bool:
    """Whether the first row has words above columns of numbers, and no number: ``,kg,°C``.

    A gap, a unit or a row of nothing else tells it from a row whose readings all failed. Among
    edges one word alone will do, since no edge lacks its nodes.
    """
    row, below = rows[0][:_SAMPLE_COLUMNS], rows[1:]
    numeric = [i for i in range(len(row)) if any(is_number(x[i]) for x in below[:6] if i < len(x))]
    words = [
        row[i]
        for i in numeric
        if row[i] == "-" or not (row[i].lower() in MISSING_WORDS or is_number(row[i]))
        if not any(other[i : i + 1] == [row[i]] for other in below[3:])
    ]
    units = sum(bool(_UNIT.fullmatch(word)) for word in words)
    if numbers := [cell for cell in row if is_number(cell)]:  # a ratio's unit is 1
        is_plain = any(_PLAIN_UNIT.search(word) for word in words if _UNIT.fullmatch(word))
        return set(numbers) == {"1"} and is_plain and units >= len(numbers) and not is_edges
    if re.match(r"\d+[-/.:]\d+[-/.:]", row[0]):
        return False
    if is_edges:
        numeric_words = [a for a, b in zip(row, below[0], strict=False) if a and is_number(b)]
        words = [word for word in words if word in numeric_words]
    marked = len(words) > 3 or units > 1 or any(not cell or cell[0] in "([-%°" for cell in row)
    alone = len(words) == sum(map(bool, row)) == 1 and (is_edges or units == 1)
    return (len(words) > 1 and (marked or (len(words) == len(row) and not is_edges))) or alone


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
