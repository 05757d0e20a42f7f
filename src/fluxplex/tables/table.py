"""Read a user's table: CSV, TSV, whitespace-separated text, Parquet or a spreadsheet."""

import csv
import io
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.tables.delimited import Cells, read_cells, read_delimited
from fluxplex.tables.layout import HEADER_ROWS, HeaderTest, Layout
from fluxplex.tables.numbers import AmbiguousNumberError, Numbers, parse_numbers
from fluxplex.tables.text import encoding_of, guess_notes, reading, suffix_of

PARQUET_SUFFIXES = (".parquet", ".pq")
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class Table:
    """A table whose cells stay text until `numbers` is asked for them.

    Attributes:
        columns: By unique name, in the file's order. Parquet columns keep their types.
        lines: (rows,) each row's line in the file, or its row in a sheet or Parquet file.
        has_header: If not, the columns are called ``column 1``, ``column 2`` and so on.
        notes: What was skipped or renamed, for the report to the user.
        decimal_mark: The one that the first rows prove, if any.
        start: The line of the header, or of the first row.
    """

    path: Path
    columns: dict[str, pa.ChunkedArray]
    lines: NDArray[np.int64]
    has_header: bool
    notes: list[str]
    decimal_mark: str | None
    start: int

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> str:
        """The column that a user means by `name`, whatever its letter case and padding."""
        if name in self.columns:
            return name
        matches = [own for own in self.columns if own.casefold() == name.strip().casefold()]
        if len(matches) != 1:
            known = ", ".join(list(self.columns)[:20]) + ", ..." * (len(self.columns) > 20)
            raise InputError(f"{self.path}: no column is called {name!r}; there are: {known}")
        return matches[0]

    def place(self, row: int | None = None) -> str:
        """Where a row is, or the table starts, for a message: ``data.csv, line 7``."""
        is_text = suffix_of(self.path) not in PARQUET_SUFFIXES + SPREADSHEET_SUFFIXES
        number = self.start if row is None else self.lines[row]
        return f"{self.path}, {'line' if is_text else 'row'} {number}"

    def text(self, name: str) -> pa.ChunkedArray:
        """A column as trimmed text. An empty cell is ``""``, and ``NA`` is just a word."""
        cells = self.columns[name]
        if not pa.types.is_string(cells.type):
            try:
                cells = cells.cast(pa.string())
            except pa.ArrowException:  # lists, structs and raw bytes
                cells = pa.chunked_array([[str(cell) for cell in cells.to_pylist()]])
        return cells.fill_null("") if cells.null_count else cells

    def numbers(self, name: str) -> Numbers:
        """A column as numbers, with the rows of any stray words."""
        kind = self.columns[name].type
        tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        cells = self.columns[name] if any(test(kind) for test in tests) else self.text(name)
        try:
            return parse_numbers(cells, self.decimal_mark)
        except AmbiguousNumberError as error:
            raise InputError(
                f"{self.place(error.row)}: the comma in {cells[error.row].as_py()!r} ({name}) may "
                "mark decimals or thousands; save the file with decimal points and no grouping"
            ) from None


def read_table(
    path: str | Path, is_header: HeaderTest | None = None, encoding: str | None = None
) -> Table:
    """Read a table, leaving out titles, units, totals, empty rows and nameless empty columns.

    Args:
        path: The extension tells Parquet and spreadsheets from text, which may be gzipped.
        is_header: Recognises the header among the first rows, for callers that know its words.
            By default the first full row is the header unless it looks like the rows below.
    """
    path, notes = Path(path), []
    with reading(path, pa.ArrowException, csv.Error):
        if suffix_of(path) in PARQUET_SUFFIXES:
            cells = _read_parquet(path)
        elif suffix_of(path) in SPREADSHEET_SUFFIXES:
            cells = _read_spreadsheet(path, is_header)
        else:
            codec = encoding_of(path, encoding)
            cells = read_delimited(path, is_header, codec)
            notes = [] if encoding else guess_notes(path, codec)
    if not len(cells.lines):
        raise InputError(f"{path}: the table has no rows")
    table = _without_total(_named(path, cells))
    return replace(table, notes=[*notes, *table.notes])


def _named(path: Path, cells: Cells) -> Table:
    """Give each column a name of its own."""
    layout = cells.layout
    columns: dict[str, pa.ChunkedArray] = {}
    notes, header = list(layout.notes), layout.header or [""] * layout.width
    for place, (name, column) in enumerate(zip(header, cells.columns, strict=True), 1):
        if not name and column.type == pa.string() and not pc.max(column).as_py():
            continue
        unique = name or f"column {place}"
        while unique in columns:
            unique = f"{unique} ({place})"
            notes.append(f"column {place} repeats the name {name!r} and is called {unique!r}")
        columns[unique] = column
    has_header = layout.header is not None
    return Table(path, columns, cells.lines, has_header, notes, layout.decimal_mark, layout.start)


def _without_total(table: Table) -> Table:
    """Drop a last row that is labelled as a total and does add up a column."""
    last = [str(column[-1].as_py()) for column in table.columns.values()]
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


def _read_parquet(path: Path) -> Cells:
    import pyarrow.parquet

    with pa.OSFile(str(path)) as file:
        table = pyarrow.parquet.ParquetFile(file).read()
    columns = []
    for column in table.columns:
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if column.type in (pa.string(), pa.large_string(), pa.string_view()):
            column = pc.utf8_trim_whitespace(column.cast(pa.string()))
        columns.append(column)
    header = [name.strip() for name in table.column_names]
    return Cells(Layout(header, len(header)), columns, np.arange(1, table.num_rows + 1))


def _read_spreadsheet(path: Path, is_header: HeaderTest | None) -> Cells:
    """The sheet with the wanted header, or else the largest. It goes by the rules of CSV."""
    from python_calamine import CalamineError, CalamineWorkbook

    def promise(sheet: Any) -> tuple[bool, int]:
        top = ([_as_typed(cell) for cell in row] for row in sheet.to_python(nrows=HEADER_ROWS))
        return bool(is_header and any(map(is_header, top))), sheet.height * sheet.width

    with reading(path, CalamineError), CalamineWorkbook.from_path(path) as book:
        sheets = [book.get_sheet_by_name(x, load_merged_cells=False) for x in book.sheet_names]
    sheet, text = max(sheets, key=promise), io.StringIO()
    rows = (map(_as_typed, row) for row in sheet.to_python(skip_empty_area=False))
    csv.writer(text, lineterminator="\n").writerows(rows)
    text.seek(0)
    cells = read_cells(path, text, ",", is_header)
    if others := [other.name for other in sheets if other.height and other is not sheet]:
        note = f"read the sheet {sheet.name!r}, and not {', '.join(map(repr, others))}"
        return cells._replace(layout=replace(cells.layout, notes=(*cells.layout.notes, note)))
    return cells


def _as_typed(cell: object) -> str:
    """A sheet stores the 7 that was typed as 7.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).replace("\n", " ")
