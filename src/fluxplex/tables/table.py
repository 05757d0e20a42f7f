"""Read a user's table: CSV, TSV, whitespace-separated text, Parquet or a spreadsheet."""

import csv
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.tables.cells import Cells
from fluxplex.tables.delimited import read_delimited
from fluxplex.tables.kinds import PARQUET, PARQUET_SUFFIXES, SPREADSHEET_SUFFIXES, head_of, kind_of
from fluxplex.tables.layout import HeaderTest
from fluxplex.tables.names import folded
from fluxplex.tables.numbers import AmbiguousNumberError, Numbers, parse_numbers, to_numpy
from fluxplex.tables.parquet import read_parquet
from fluxplex.tables.sheets import read_sheet
from fluxplex.tables.text import encoding_of, guess_notes, reading, suffix_of


@dataclass(frozen=True)
class Table:
    """A table whose cells stay text until `numbers` is asked for them.

    Attributes:
        columns: By unique name, in the file's order. Stored numbers keep their types.
        lines: (rows,) each row's line in the file, or its row in a sheet or Parquet file.
        has_header: If not, the columns are called ``column 1``, ``column 2`` and so on.
        notes: What was skipped, renamed or guessed, for the report to the user.
        decimal_mark: The one that the first rows prove, if any.
        start: The line of the header, or of the first row.
        index: The columns that only name the rows, such as the index that pandas stored.
        categorical: The columns whose type says that they are categories.
    """

    path: Path
    columns: dict[str, pa.ChunkedArray]
    lines: NDArray[np.int64]
    has_header: bool
    notes: list[str]
    decimal_mark: str | None
    start: int
    index: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def lookup(self, name: str) -> str | None:
        """The column that a user means by `name`, whatever its letter case and padding."""
        if name in self.columns:
            return name
        wanted = folded(name)
        matches = [own for own in self.columns if folded(own) == wanted]
        return matches[0] if len(matches) == 1 else None

    def find(self, name: str) -> str:
        """As `lookup`, for a column that must be there."""
        if (own := self.lookup(name)) is None:
            known = ", ".join(list(self.columns)[:20]) + ", ..." * (len(self.columns) > 20)
            raise InputError(f"{self.path}: no column is called {name!r}; there are: {known}")
        return own

    def place(self, row: int | None = None) -> str:
        """Where a row is, or the table starts, for a message: ``data.csv, line 7``."""
        has_rows = suffix_of(self.path) in (*PARQUET_SUFFIXES, *SPREADSHEET_SUFFIXES, ".npy")
        number = self.start if row is None else self.lines[row]
        return f"{self.path}, {'line' if self.path.is_file() and not has_rows else 'row'} {number}"

    def text(self, name: str, most: int | None = None) -> pa.ChunkedArray:
        """A column, or its first cells, as trimmed text. An empty cell is ``""``, ``NA`` a word."""
        cells = self.columns[name][:most]
        if pa.types.is_floating(cells.type):
            try:
                cells = cells.cast(pa.int64())  # or a long id would be spelled with an exponent
            except pa.ArrowException:
                cells = cells.cast(pa.float32()) if cells.type == pa.float16() else cells
        if not pa.types.is_string(cells.type):
            try:
                cells = cells.cast(pa.string())
            except pa.ArrowException:  # lists, structs and raw bytes
                cells = pa.chunked_array([[str(cell) for cell in cells.to_pylist()]])
        return cells.fill_null("") if cells.null_count else cells

    def numbers(self, name: str, out: np.ndarray | None = None) -> Numbers:
        """A column as numbers, with the rows of any stray words. `out` takes the values."""
        cells = self.columns[name]
        if out is not None and cells.type in (pa.float32(), pa.float64()) and not cells.null_count:
            np.concatenate([to_numpy(chunk) for chunk in cells.chunks], out=out)
            return Numbers(out, np.empty(0, np.intp))
        tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        cells = cells if any(test(cells.type) for test in tests) else self.text(name)
        try:
            numbers = parse_numbers(cells, self.decimal_mark)
        except AmbiguousNumberError as error:
            raise InputError(
                f"{self.place(error.row)}: the comma in {cells[error.row].as_py()!r} ({name}) may "
                "mark decimals or thousands; save the file with decimal points and no grouping"
            ) from None
        if out is None:
            return numbers
        out[:] = numbers.values
        return replace(numbers, values=out)


def read_table(
    path: str | Path,
    is_header: HeaderTest | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a table, leaving out titles, units, totals, remarks, and empty rows and columns.

    Args:
        path: The extension tells Parquet and spreadsheets from text, which may be gzipped.
            A folder holds partitioned Parquet.
        is_header: Recognises the header among the first rows, for callers that know its words.
            By default the first full row is the header unless it looks like the rows below.
        encoding: Of a text file. By default Unicode, or else Windows-1252.
        sheet: Of a workbook. By default the visible one with such a header, or the largest.
    """
    path, notes = Path(path), []
    with reading(path, pa.ArrowException, csv.Error):
        if suffix_of(path) in SPREADSHEET_SUFFIXES:
            cells = read_sheet(path, is_header, sheet)
        elif suffix_of(path) in PARQUET_SUFFIXES or path.is_dir() or _kind(path) == PARQUET:
            cells = read_parquet(path)
        elif kind := _kind(path):
            raise InputError(f"{path}: is {kind}, not delimited text")
        else:
            codec = encoding_of(path, encoding)
            cells = read_delimited(path, is_header, codec)
            notes = [] if encoding else guess_notes(path, codec)
    if not len(cells.lines):
        raise InputError(f"{path}: the table has no rows")
    table = _without_total(named(path, cells))
    return replace(table, notes=[*notes, *table.notes])


def _kind(path: Path) -> str | None:
    return kind_of(head_of(path)) if path.is_file() else None


def named(path: Path, cells: Cells) -> Table:
    """Give each column a name of its own."""
    layout = cells.layout
    columns: dict[str, pa.ChunkedArray] = {}
    notes, header = list(layout.notes), layout.header or [""] * layout.width
    index = cells.index
    for place, (name, column) in enumerate(zip(header, cells.columns, strict=True), 1):
        if not name and column.type == pa.string() and not pc.max(column).as_py():
            continue
        unique = name or f"column {place}"
        while unique in columns:
            unique = f"{unique} ({place})"
            notes.append(f"column {place} repeats the name {name!r} and is called {unique!r}")
        if not (name or columns) and any(header):  # row names, as pandas and R write them
            index = (*index, unique)
        columns[unique] = column
    has_header = layout.header is not None
    shape = layout.decimal_mark, layout.start, index, cells.categorical
    return Table(path, columns, cells.lines, has_header, notes, *shape)


def _without_total(table: Table) -> Table:
    """Drop a last row that is labelled as a total and does add up a column."""
    last = [x[-1].as_py() or "" for x in table.columns.values() if x.type == pa.string()]
    if len(table) < 3 or not any(re.fullmatch(r"(?i)(grand )?(totals?|sum):?", x) for x in last):
        return table
    columns = (table.numbers(name).values for name in table.columns)
    if not any(np.isclose(np.nansum(values[:-1]), values[-1]) for values in columns):
        return table
    return replace(
        table,
        columns={name: column[:-1] for name, column in table.columns.items()},
        lines=table.lines[:-1],
        notes=[*table.notes, f"skipped line {table.lines[-1]}, a row of totals"],
    )
