"""Read the cells of a delimited text file."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.tables.cells import THREADS, Cells, without_remarks
from fluxplex.tables.delimiter import REMARK, find_delimiter
from fluxplex.tables.layout import HEAD_ROWS, HEADER_ROWS, HeaderTest, Rows, find_layout
from fluxplex.tables.numbers import to_numpy
from fluxplex.tables.text import open_file

MAX_LINE = 1 << 24  # characters in a line, or in a quoted cell
_BLOCK = 1 << 21  # characters
_HEAD = 1 << 16  # characters, beyond which a few long rows are enough to find the layout
_PADDING = set(" \t\v\f")


def read_delimited(path: Path, is_header: HeaderTest | None, codec: str) -> Cells:
    """Read a text file whose cells are parted by commas, semicolons, tabs, bars or spaces."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    with open_file(path, "rt", codec) as file:
        head = _head(path, file)
        if any("\0" in line for line in head):
            raise InputError(f"{path}: holds NUL bytes, so it is damaged or is not text")
        delimiter = find_delimiter(head)
        if delimiter == " ":
            head = list(io.StringIO(_single_spaced("".join(head))))
        layout = find_layout(path, _split(head, delimiter), is_header, delimiter)
        file.seek(0)
        done = sum(1 for _ in islice(file, layout.first_row - 1))
        tables, places = [], []
        blocks = _blocks(path, file)
        blocks = map(_single_spaced, blocks) if delimiter == " " else blocks
        for block, table in _parsed_ahead(blocks, delimiter, layout.width):
            table, lines, count = _read_block(path, block, table, done + 1, delimiter, layout.width)
            tables.append(table)
            places.append(lines)
            done += count
    return without_remarks(Cells(layout, pa.concat_tables(tables).columns, np.concatenate(places)))


def _parsed_ahead(
    blocks: Iterator[str], delimiter: str, width: int
) -> Iterator[tuple[str, pa.Table | None]]:
    """Each block with its cells, which other threads have parsed meanwhile."""
    waiting: deque[tuple[str, Future[pa.Table | None]]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for block in blocks:
            waiting.append((block, pool.submit(_parse, block, delimiter, width)))
            if len(waiting) > THREADS:
                block, cells = waiting.popleft()
                yield block, cells.result()
        yield from ((block, cells.result()) for block, cells in waiting)


def _read_block(
    path: Path, block: str, table: pa.Table | None, first: int, delimiter: str, width: int
) -> tuple[pa.Table, NDArray[np.int64], int]:
    """The rows that hold anything, their lines, and how many lines the block has."""
    count = _count(block, "\n") if table is None or '"' in block else len(table)
    lines = np.arange(count) + first
    if table is None or len(table) != count:
        block, lines = _regular_rows(path, block, lines, delimiter, width)
        table = _parse(block, delimiter, width)
    if table is None:
        raise InputError(f"{path}: the quotes from line {first} on cannot be made out")
    cells = [column.chunk(0) for column in table.columns]
    if not block.isascii() or len(table) < count or any(x in block for x in _PADDING - {delimiter}):
        cells = [_trimmed(column) for column in cells]
    table, keep = pa.Table.from_arrays(cells, table.column_names), _is_filled(cells)
    return table.filter(keep) if keep.false_count else table, lines[to_numpy(keep)], count


def _count(text: str, mark: str) -> int:
    """Like `str.count`, at several times its speed on a block."""
    if len(text) < 10_000:
        return text.count(mark)
    return int(np.count_nonzero(np.frombuffer(text.encode(), "u1") == ord(mark)))


def _line(path: Path, file: IO[str]) -> str:
    line = file.readline(MAX_LINE + 1)
    if len(line) > MAX_LINE:
        raise InputError(f"{path}: a line is longer than the limit of {MAX_LINE:,} characters")
    return line


def _closing(path: Path, file: IO[str], text: str) -> list[str]:
    """The further lines that close a quote left open by `text`, which may be a lone inch mark."""
    lines: list[str] = []
    is_open, size = '"' in text and _count(text, '"') % 2, 0
    while is_open and size < MAX_LINE and (line := _line(path, file)):
        lines.append(line)
        is_open, size = not line.count('"') % 2, size + len(line)
    return lines


def _head(path: Path, file: IO[str]) -> list[str]:
    """The first lines. Remarks do not count, since some files start with hundreds."""
    lines: list[str] = []
    rows = size = 0
    while (
        rows < HEAD_ROWS
        and len(lines) < 500 * HEAD_ROWS
        and (size < _HEAD or (rows < HEADER_ROWS + 10 and size < 2 * MAX_LINE))
    ):
        if not (line := _line(path, file)):
            break
        is_row = bool(line.strip()) and not REMARK.match(line)
        more = _closing(path, file, line) if is_row and re.search(r'(^|[,;\t| ])"', line) else []
        lines += [line, *more]
        rows, size = rows + is_row, size + is_row * len(line) + sum(map(len, more))
    return lines


def _split(lines: list[str], delimiter: str) -> Rows:
    reader = csv.reader(map(_unquoted, lines), delimiter=delimiter, skipinitialspace=True)
    rows, start = {}, 1
    for cells in islice(reader, 500 * HEAD_ROWS):
        if any(row := [cell.strip() for cell in cells]):
            is_parted = delimiter == " " and len(row) > 1 and not row[0].strip("#%")
            rows[start] = [f"{row[0]} {row[1]}", *row[2:]] if is_parted else row
        start = reader.line_num + 1
    return rows


def _unquoted(line: str) -> str:
    """A quote in a remark opens nothing."""
    is_risky = '"' in line and REMARK.match(line) and re.search(r'[,;\t| ]"[^"]*$', line)
    return line.replace('"', "'") if is_risky and line.count('"') % 2 else line


def _single_spaced(text: str) -> str:
    """One space between cells, and none around a line."""
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")


def _blocks(path: Path, file: IO[str]) -> Iterator[str]:
    """Whole lines, ending outside any quoted cell, so that only the cells are ever held."""
    while block := file.read(_BLOCK) + _line(path, file):
        block += "".join(_closing(path, file, block))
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
    lines = list(map(_unquoted, io.StringIO(block)))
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
