"""Find the table in a delimited text file: its dialect, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import IO

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.io.numbers import MISSING_WORDS, decimal_mark, is_number, to_numpy
from fluxplex.io.text import encoding_of, open_file, read_text

HeaderTest = Callable[[Sequence[str]], bool]

HEADER_ROWS = 20  # how far down a header is looked for
_HEAD_LINES = 200
_SAMPLE_CHARACTERS = 10_000  # from which the dialect is found
_SAMPLE_CELLS = 2_000  # from which the decimal mark is found
_COMMA_DECIMAL = re.compile(r"(?<![^\s;|])[+-]?\d+,\d+([eE][+-]?\d+)?(?![^\s;|])")
_REMARK = re.compile(r"\s*([#%]|```|sep=.$)")


@dataclass(frozen=True)
class Cells:
    """What a file holds: trimmed text, a column at a time, with each row's line."""

    header: list[str] | None
    columns: list[pa.ChunkedArray]
    lines: NDArray[np.int64]
    notes: list[str]
    decimal_mark: str | None = None
    start: int = 1


def read_delimited(path: Path, is_header: HeaderTest | None) -> Cells:
    """Read a text file whose cells are parted by commas, semicolons, tabs, bars or spaces."""
    encoding = encoding_of(path)
    with open_file(path, "rt", encoding) as file:
        head = list(islice(file, _HEAD_LINES))
    if any("\0" in line for line in head):
        raise InputError(f"{path}: holds NUL bytes, so it is damaged or is not text")
    delimiter = _delimiter(head)
    if delimiter == " ":
        return parse_text(path, _single_spaced(read_text(path)), delimiter, is_header)
    with open_file(path) as file:
        return _parse(path, head, file, encoding, delimiter, is_header)


def parse_text(path: Path, text: str, delimiter: str, is_header: HeaderTest | None) -> Cells:
    """Read text that is already in memory; `path` names it in messages."""
    head = [f"{line}\n" for line in text.split("\n", _HEAD_LINES)[:_HEAD_LINES]]
    return _parse(path, head, io.BytesIO(f"{text}\n".encode()), "utf8", delimiter, is_header)


def _delimiter(head: list[str]) -> str:
    lines = [line for line in head if line.strip() and not _REMARK.match(line)]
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


def _single_spaced(text: str) -> str:
    text = f"\n{text}\n".replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    text = text.replace(" \n", "\n").replace("\n ", "\n")
    return re.sub(r"\n[#%]( .*)?(?=\n)", "\n", text)[1:]


def _split(lines: list[str], delimiter: str) -> dict[int, list[str]]:
    """The rows that hold anything, by the line on which they end."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return {line: row for line, row in rows if any(row)}


def _reach(row: list[str]) -> int:
    return max(place for place, cell in enumerate(row, 1) if cell)


def _looks_like_header(row: Sequence[str], below: Sequence[list[str]]) -> bool:
    """Words above numbers, words alone, or a rising scale such as wavelengths or years."""
    words = [place for place, cell in enumerate(row) if not is_number(cell)]
    named = [place for place in words if row[place].lower() not in MISSING_WORDS]
    if len(words) == len(row):
        return True
    if any(is_number(cell) for other in below[:3] for i, cell in enumerate(other) if i in named):
        return True
    return _rises(row) and not any(map(_rises, below[:3]))


def _rises(row: Sequence[str]) -> bool:
    scale = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
    counts = len(scale) > 1 and scale == list(range(len(scale)))
    return counts or (len(scale) > 7 and all(a < b for a, b in pairwise(scale)))


def _holds_units(row: list[str], below: list[str]) -> bool:
    """No numbers, but words above several: ``,kg,°C``. A gap or a bracket tells it from data."""
    above_numbers = [a for a, b in zip(row, below, strict=False) if is_number(b)]
    words = [cell for cell in above_numbers if cell == "-" or cell.lower() not in MISSING_WORDS]
    marked = len(words) > 3 or any(not cell or cell[0] in "([-%°" for cell in row)
    return len(words) > 1 and marked and not any(map(is_number, row))


def _heads_row_names(row: list[str], below: list[str]) -> bool:
    """R leaves the column of row names out of the header."""
    return len(row) == len(below) - 1 > 1 and all(row) and any(map(is_number, below))


def _locate(rows: dict[int, list[str]], is_header: HeaderTest | None) -> tuple[int, bool]:
    """The line on which the table starts, below any title, and whether it is a header."""
    if is_header:
        for line, row in islice(rows.items(), HEADER_ROWS):
            if is_header(row):
                return line, True
    usual = max(Counter(map(_reach, rows.values())).most_common(), key=lambda n: n[::-1])[0]
    full = {
        line: row
        for line, row in rows.items()
        if (_reach(row) >= usual and sum(map(bool, row)) > usual / 2)
        or all(is_number(cell) for cell in row if cell)
        or (not is_header and _heads_row_names(row, rows.get(line + 1, [])))
    }
    (line, row), *below = (full or rows).items()
    return line, not is_header and _looks_like_header(row, [row for _, row in below])


def _parse(
    path: Path,
    head: list[str],
    file: IO[bytes],
    encoding: str,
    delimiter: str,
    is_header: HeaderTest | None,
) -> Cells:
    rows = _split(head, delimiter)
    if not rows:
        raise InputError(f"{path}: the file is empty")
    start, has_header = _locate(rows, is_header)
    notes = [
        f"skipped line {line}, above the table: {' '.join(row).strip()[:60]!r}"
        for line, row in rows.items()
        if line < start and not _REMARK.match(row[0])
    ]
    first = start + has_header
    if has_header and _holds_units(rows.get(first, []), rows.get(first + 1, [])):
        notes.append(f"skipped line {first}, a row of units")
        first += 1
    body = [row for line, row in rows.items() if line >= first]
    if not body:
        raise InputError(f"{path}: there are no rows below the header on line {start}")
    width = Counter(map(len, body)).most_common(1)[0][0]
    header = _fit_header(path, start, rows[start], body, width) if has_header else None
    columns, lines = _read_rows(path, file, encoding, delimiter, width, first - 1)
    mark = decimal_mark(islice((cell for row in body for cell in row), _SAMPLE_CELLS))
    if mark is None and delimiter == ";" and any("," in cell for row in body for cell in row):
        mark = ","
    return Cells(header, columns, lines, notes, mark, start)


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


def _read_rows(
    path: Path, file: IO[bytes], encoding: str, delimiter: str, width: int, skip: int
) -> tuple[list[pa.ChunkedArray], NDArray[np.int64]]:
    """Stream the rows below line `skip`, so that only their trimmed text is ever held."""
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        harmless = not row.text.replace(delimiter, "").strip() or _REMARK.match(row.text)
        skipped.append(row.number) if harmless else ragged.append(row)
        return "skip" if harmless else "error"

    names = [str(place) for place in range(width)]
    batches, filled = [], []
    try:
        for batch in pyarrow.csv.open_csv(
            file,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=1 << 22,
                skip_rows=skip,
                column_names=names,
                encoding=encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            cells = [_trimmed(column) for column in batch.columns]
            keep = _is_filled(cells)
            batch = pa.RecordBatch.from_arrays(cells, names)
            batches.append(batch.filter(keep) if keep.false_count else batch)
            filled.append(to_numpy(keep))
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[0]
        raise InputError(
            f"{path}, line {row.number}: expected {width} cells, "
            f"found {row.actual_columns}: {row.text[:60]!r}"
        ) from None
    kept = np.concatenate(filled)
    lines = np.arange(skip + 1, skip + 1 + len(kept) + len(skipped))
    lines = np.delete(lines, np.array(skipped, dtype=int) - skip - 1)
    return pa.Table.from_batches(batches).columns, lines[kept]


def _is_filled(columns: list[pa.Array]) -> pa.BooleanArray:
    """Whether each row holds anything. The first column usually settles it."""
    filled = pc.binary_length(columns[0]).cast(pa.bool_())
    for cells in columns[1:]:
        if not filled.false_count:
            break
        filled = pc.or_(filled, pc.binary_length(cells).cast(pa.bool_()))
    return filled


def _trimmed(cells: pa.Array) -> pa.Array:
    """Drop padding, and the quotes that a space after the delimiter hid from the parser."""
    cells = pc.utf8_trim_whitespace(cells)
    if pc.starts_with(cells, '"').true_count:
        return pc.replace_substring_regex(cells, r'^"([^"]*)"$', r"\1")
    return cells
