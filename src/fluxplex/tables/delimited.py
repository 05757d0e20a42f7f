"""Read the cells of a delimited text file."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.tables.layout import REMARK, HeaderTest, Layout, find_delimiter, find_layout
from fluxplex.tables.numbers import to_numpy
from fluxplex.tables.text import open_file

_HEAD_LINES = 200
_BLOCK = 1 << 22  # characters
_PADDING = set(' \t\v\f"')


class Cells(NamedTuple):
    """What a file holds: trimmed text, a column at a time, with each row's line."""

    layout: Layout
    columns: list[pa.ChunkedArray]
    lines: NDArray[np.int64]


def read_delimited(path: Path, is_header: HeaderTest | None, codec: str) -> Cells:
    """Read a text file whose cells are parted by commas, semicolons, tabs, bars or spaces."""
    with open_file(path, "rt", codec) as file:
        head = list(islice(file, _HEAD_LINES))
        if any("\0" in line for line in head):
            raise InputError(f"{path}: holds NUL bytes, so it is damaged or is not text")
        delimiter = find_delimiter(head)
        file.seek(0)
        source = io.StringIO(_single_spaced(file.read(), is_header)) if delimiter == " " else file
        return read_cells(path, source, delimiter, is_header)


def read_cells(path: Path, file: IO[str], delimiter: str, is_header: HeaderTest | None) -> Cells:
    """Read a block at a time, so that only the cells are ever held. `path` is for messages."""
    layout = find_layout(path, list(islice(file, _HEAD_LINES)), delimiter, is_header)
    file.seek(0)
    done = len(list(islice(file, layout.first_row - 1)))
    tables, places = [], []
    for block in _blocks(file):
        table = _parse(block, delimiter, layout.width)
        count = block.count("\n") if table is None or '"' in block else len(table)
        lines, done = np.arange(count) + done + 1, done + count
        if table is None or len(table) != count:
            block, lines = _regular_rows(path, block, lines, delimiter, layout.width)
            table = _parse(block, delimiter, layout.width)
        if table is None:
            raise InputError(f"{path}: the quotes from line {lines[0]} on cannot be made out")
        cells = [column.chunk(0) for column in table.columns]
        if not block.isascii() or any(mark in block for mark in _PADDING - {delimiter}):
            cells = [_trimmed(column) for column in cells]
        table, keep = pa.Table.from_arrays(cells, table.column_names), _is_filled(cells)
        tables.append(table.filter(keep) if keep.false_count else table)
        places.append(lines[to_numpy(keep)])
    return Cells(layout, pa.concat_tables(tables).columns, np.concatenate(places))


def _single_spaced(text: str, is_header: HeaderTest | None) -> str:
    """One space between cells, and no remarks but a header like ``# source target``."""

    def unremarked(match: re.Match[str]) -> str:
        words, below = (match[1] or "").split(), match[2].split()
        is_kept = is_header and len(words) == len(below) and is_header(words)
        return "\n" + " ".join(words if is_kept else ())

    text = f"\n{text}\n".replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    text = text.replace(" \n", "\n").replace("\n ", "\n")
    return re.sub(r"\n[#%]( .*)?(?=\n(.*))", unremarked, text)[1:]


def _blocks(file: IO[str]) -> Iterator[str]:
    """Whole lines, ending outside any quoted cell."""
    while block := file.read(_BLOCK) + file.readline():
        if '"' in block and block.count('"') % 2:
            for line in islice(file, 1000):  # no further: the quote may be a lone inch mark
                block += line
                if line.count('"') % 2:
                    break
        yield block if block.endswith("\n") else block + "\n"


def _parse(block: str, delimiter: str, width: int) -> pa.Table | None:
    """The cells as text, or None unless every row has `width` of them."""
    # Arrow gets a copy: its threads hang or abort the exit if they hold any Python object.
    data, types = pa.BufferOutputStream(), {str(place): pa.string() for place in range(width)}
    data.write(block.encode())
    try:
        return pyarrow.csv.read_csv(
            data.getvalue(),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=1 << 30, column_names=[*types]),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=types, check_utf8=False),
        ).combine_chunks()
    except pa.ArrowInvalid:
        return None


def _regular_rows(
    path: Path, block: str, numbers: NDArray[np.int64], delimiter: str, width: int
) -> tuple[str, NDArray[np.int64]]:
    """The slow way: blank out remarks, refuse ragged rows, and find where each row starts."""
    lines = list(io.StringIO(block))
    reader, rows, starts = csv.reader(lines, delimiter=delimiter), [], [0]
    for cells in reader:
        text, place = "".join(lines[starts[-1] : reader.line_num]), numbers[starts[-1]]
        if text.count("\n") > 1 and text.count('"') % 2:
            raise InputError(f"{path}, line {place}: a quote is opened and never closed")
        if len(cells) != width and "".join(cells).strip() and not REMARK.match(text):
            raise InputError(
                f"{path}, line {place}: expected {width} cells, "
                f"found {len(cells)}: {text.strip()[:60]!r}"
            )
        rows.append(text if len(cells) == width else "\n")
        starts.append(reader.line_num)
    return "".join(rows), numbers[starts[:-1]]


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
