"""Read the cells of a spreadsheet. Its titles, units and remarks go by the rules of CSV."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.report.wording import some
from fluxplex.tables.cells import Cells, without_remarks
from fluxplex.tables.extent import check_extent
from fluxplex.tables.kinds import head_of, is_binary, kind_of
from fluxplex.tables.layout import HEAD_ROWS, HEADER_ROWS, HeaderTest, find_layout
from fluxplex.tables.text import reading

_HEAD_CELLS = 5_000  # beyond which a few wide rows are enough to find the layout


def sheet_names(path: Path) -> list[str]:
    """The visible sheets that hold anything, in the workbook's order."""
    with _visible_sheets(path) as (sheets, _):
        return [sheet.name for sheet in sheets if sheet.height]


def read_sheet(path: Path, is_header: HeaderTest | None, name: str | None) -> Cells:
    """The sheet of that name, or else the visible one with the wanted header, or the largest."""

    def promise(sheet: Any) -> tuple[bool, int]:
        top = (list(map(_as_typed, row)) for _, row in islice(_filled_rows(sheet), HEADER_ROWS))
        return bool(is_header and any(map(is_header, top))), sheet.height * sheet.width

    with _visible_sheets(path, name) as (sheets, hidden):
        sheet = max(sheets, key=promise) if len(sheets) > 1 else sheets[0]
        rows = dict(_filled_rows(sheet))
    if not rows and hidden:
        raise InputError(f"{path}: no visible sheet holds anything; hidden are {some(hidden)}")
    count = min(HEAD_ROWS, max(HEADER_ROWS + 10, _HEAD_CELLS // max(1, sheet.width)))
    head = {line: list(map(_as_typed, row)) for line, row in islice(rows.items(), count)}
    layout = find_layout(path, {x: row for x, row in head.items() if any(row)}, is_header, ",")
    body = {line: row for line, row in rows.items() if line >= layout.first_row}
    columns = [_column(cells) for cells in zip(*body.values(), strict=True)]
    cells = without_remarks(Cells(layout, columns, np.array(list(body), np.int64)))
    others = [repr(other.name) for other in sheets if other.height and other is not sheet]
    if others := others + [f"the hidden {other}" for other in hidden if not name]:
        return cells.noting(f"read the sheet {sheet.name!r}, and not {some(others)}")
    return cells


@contextmanager
def _visible_sheets(path: Path, name: str | None = None) -> Iterator[tuple[list[Any], list[str]]]:
    """Those sheets, or the one of that name, and the quoted names of the hidden ones."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if not is_binary(head := head_of(path)):
        raise InputError(f"{path}: is {kind_of(head) or 'plain text or empty'}, not a workbook")
    faults = (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError)
    with reading(path, *faults), path.open("rb") as file:
        check_extent(path, ())  # an .ods is laid out as soon as it is opened
        with CalamineWorkbook.from_filelike(file) as book:
            listed = [x for x in book.sheets_metadata if x.typ == SheetTypeEnum.WorkSheet]
            hidden = [x.name for x in listed if x.visible != SheetVisibleEnum.Visible]
            names = [x.name for x in listed if (x.name == name if name else x.name not in hidden)]
            if not names:
                raise InputError(f"{path}: has no visible sheet" + f" called {name!r}" * bool(name))
            if path.suffix.lower() != ".ods":
                check_extent(path, names)
            sheets = [book.get_sheet_by_name(x, load_merged_cells=False) for x in names]
            yield sheets, list(map(repr, hidden))


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """With their numbers, from the first column that holds anything."""
    if not sheet.height:
        return
    for line, row in enumerate(sheet.iter_rows(), 1):
        if type(row[0]) is float or (row.count("") < len(row) and any(map(_as_typed, row))):
            yield line, row


def _column(cells: Sequence[Any]) -> pa.ChunkedArray:
    """Numbers stay numbers, if the column holds nothing else."""
    kinds = set(map(type, cells))
    if kinds == {float} or (kinds == {float, str} and {x for x in cells if type(x) is str} == {""}):
        values = np.array([x if x != "" else np.nan for x in cells] if str in kinds else cells)
        return pa.chunked_array([pa.array(values, mask=np.isnan(values))])
    return pa.chunked_array([list(map(_as_typed, cells))], pa.string())


def _as_typed(cell: object) -> str:
    """A sheet stores the 7 that was typed as 7.0."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return str(cell).replace("\n", " ").strip()
