"""Tables of results as CSV files that are safe to open in a spreadsheet."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv


def write_csv(path: Path, columns: Mapping[str, object], append: bool = False) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    With `append`, the rows go after those that the file has, under its header.
    """
    table = pa.table(dict(columns))
    cells = [_as_text(column) if column.type == pa.string() else column for column in table.columns]
    with path.open("ab" if append else "wb") as file:  # Arrow itself takes only names in UTF-8
        named = pa.table(cells, _as_text(pa.array(table.column_names)).tolist())
        csv.write_csv(named, file, csv.WriteOptions(include_header=not file.tell()))


def _as_text(words: pa.ChunkedArray) -> pa.ChunkedArray:
    formula = r"^([=@\t\r]|[-+].*[^-+\d.,eE\s])"  # not a signed number
    return pc.replace_substring_regex(words, formula, r"'\1")
