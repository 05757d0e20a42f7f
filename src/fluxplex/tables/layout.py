"""Find a table's shape from the first lines of its file: delimiter, header and first row."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.tables.numbers import MISSING_WORDS, decimal_mark, is_number

HeaderTest = Callable[[Sequence[str]], bool]

HEADER_ROWS = 20  # how far down a header is looked for
REMARK = re.compile(r"\s*([#%]|```|sep=.$)")
_SAMPLE_CHARACTERS = 10_000  # from which the delimiter is found
_SAMPLE_CELLS = 2_000  # from which the decimal mark is found
_COMMA_DECIMAL = re.compile(r"(?<![^\s;|])[+-]?\d+,\d+([eE][+-]?\d+)?(?![^\s;|])")


@dataclass(frozen=True)
class Layout:
    """A table that starts on line `start`, with rows of `width` cells from line `first_row` on."""

    header: list[str] | None
    width: int
    start: int = 1
    first_row: int = 1
    decimal_mark: str | None = None
    notes: tuple[str, ...] = ()


def find_delimiter(head: list[str]) -> str:
    """A comma, semicolon, tab or bar, or a space for any run of white space."""
    import clevercsv  # slow to import, and of no use for Parquet or for a job's stored tables

    lines = [line for line in head if line.strip() and not REMARK.match(line)]
    if not lines:
        return ","
    lines = lines[: min(40, 3 + _SAMPLE_CHARACTERS // max(map(len, lines)))]
    # Neither padding nor a decimal comma should pass for a delimiter.
    sample = re.sub(r" *([,;\t|\n]) *", r"\1", re.sub(" +", " ", "".join(lines))).lstrip(" ")
    bare = _COMMA_DECIMAL.sub("0", sample)
    if "," not in bare and all(re.search(r"[;\t| ]", line) for line in bare.splitlines()):
        sample = bare
    dialect = clevercsv.Detector().detect(sample, delimiters=",;\t| ")
    return dialect.delimiter if dialect and dialect.delimiter else ","


def find_layout(
    path: Path, head: list[str], delimiter: str, is_header: HeaderTest | None
) -> Layout:
    """Look past titles and a row of units. `path` names the file in messages."""
    rows = _split(head, delimiter)
    if not rows:
        raise InputError(f"{path}: the file is empty")
    start, has_header = _locate(rows, is_header)
    notes = [
        f"skipped line {line}, above the table: {' '.join(row).strip()[:60]!r}"
        for line, row in rows.items()
        if line < start and not REMARK.match(row[0])
    ]
    first = start + has_header
    is_edges = is_header is not None
    if has_header and _holds_units(rows.get(first, []), rows.get(first + 1, []), is_edges):
        notes.append(f"skipped line {first}, a row of units")
        first += 1
    body = [row for line, row in rows.items() if line >= first]
    if not body:
        raise InputError(f"{path}: there are no rows below the header on line {start}")
    width = _commonest(map(len, body))
    header = _fit_header(path, start, rows[start], body, width) if has_header else None
    mark = decimal_mark(islice((cell for row in body for cell in row), _SAMPLE_CELLS))
    if mark is None and delimiter == ";" and any("," in cell for row in body for cell in row):
        mark = ","
    return Layout(header, width, start, first, mark, tuple(notes))


def _split(lines: list[str], delimiter: str) -> dict[int, list[str]]:
    """The rows that hold anything, by the line on which they end."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return {line: row for line, row in rows if any(row)}


def _commonest(counts: Iterable[int]) -> int:
    """Of equally common ones, the largest."""
    return max(Counter(counts).items(), key=lambda item: item[::-1])[0]


def _reach(row: list[str]) -> int:
    """How far a row's filled cells go."""
    return max(place for place, cell in enumerate(row, 1) if cell)


def _locate(rows: dict[int, list[str]], is_header: HeaderTest | None) -> tuple[int, bool]:
    """The line on which the table starts, below any title, and whether it is a header."""
    width, reach = (_commonest(map(size, rows.values())) for size in (len, _reach))
    for line, row in islice(rows.items(), HEADER_ROWS):
        if is_header and _reach(row) <= width and is_header(row):
            return line, True

    def is_in_table(row: list[str], below: list[str]) -> bool:
        if row[0].startswith(("# ", "% ")):  # a remark, or a header as NumPy writes it
            return len(row) == len(below) == width and any(map(is_number, below))
        return (
            (_reach(row) >= reach and sum(map(bool, row)) > reach / 2)
            or all(is_number(cell) for cell in row if cell)
            or (not is_header and _heads_row_names(row, below))
        )

    lines = (line for line, row in rows.items() if is_in_table(row, rows.get(line + 1, [])))
    start = next(lines, min(rows))
    below = [rows[line] for line in islice(lines, 3)]
    return start, not is_header and _looks_like_header(rows[start], below)


def _looks_like_header(row: Sequence[str], below: Sequence[list[str]]) -> bool:
    """Words above numbers, words alone, or a rising scale such as wavelengths or years."""
    words = [place for place, cell in enumerate(row) if not is_number(cell)]
    named = [place for place in words if row[place].lower() not in MISSING_WORDS]
    if len(words) == len(row):
        return True
    if any(is_number(cell) for other in below for i, cell in enumerate(other) if i in named):
        return True
    return _rises(row) and not any(map(_rises, below))


def _rises(row: Sequence[str]) -> bool:
    scale = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
    counts = len(scale) > 1 and scale == list(range(len(scale)))
    return counts or (len(scale) > 7 and all(a < b for a, b in pairwise(scale)))


def _heads_row_names(row: list[str], below: list[str]) -> bool:
    """R leaves the column of row names out of the header."""
    return len(row) == len(below) - 1 > 1 and all(row) and any(map(is_number, below))


def _holds_units(row: list[str], below: list[str], is_edges: bool) -> bool:
    """No numbers, but words above several: ``,kg,°C``. A gap or a bracket tells it from data.

    Among edges one word alone will do, since no edge lacks its nodes.
    """
    above_numbers = [a for a, b in zip(row, below, strict=False) if is_number(b)]
    words = [cell for cell in above_numbers if cell == "-" or cell.lower() not in MISSING_WORDS]
    marked = len(words) > 3 or any(not cell or cell[0] in "([-%°" for cell in row)
    stands_alone = is_edges and len(words) == sum(map(bool, row)) == 1
    return (len(words) > 1 or stands_alone) and marked and not any(map(is_number, row))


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
