"""Read the cells of a Parquet file, or of a folder of its partitions."""

import json
import os
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fluxplex.errors import InputError
from fluxplex.tables.cells import Cells
from fluxplex.tables.layout import Layout
from fluxplex.tables.text import parts_of

MAX_CELLS = 2_000_000_000  # a small file can stand for any number of equal cells


def read_parquet(path: Path) -> Cells:
    """Folders such as ``site=north`` give their parts a column, which is a category."""
    if not (parts := parts_of(path)):
        raise InputError(f"{path}: is a folder without Parquet files, not a table")
    keys: dict[str, None] = {}
    tables, room = [], MAX_CELLS
    for part in parts:
        table = _read_part(part, room)
        room -= table.num_rows * table.num_columns
        for folder in part.relative_to(path).parts[:-1]:
            key, equals, value = unquote(os.fsencode(folder).decode(errors="replace")).partition(
                "="
            )
            if equals and key not in table.column_names:
                keys[key] = None
                value = value.replace("__HIVE_DEFAULT_PARTITION__", "")
                table = table.append_column(key, pa.repeat(value, table.num_rows))
        tables.append(table)
    stored = json.loads((tables[0].schema.metadata or {}).get(b"pandas", "{}"))
    index = tuple(x.strip() for x in stored.get("index_columns", ()) if isinstance(x, str))
    table = pa.concat_tables(tables, promote_options="permissive") if len(parts) > 1 else tables[0]
    cells = typed_cells(table)
    cells = cells._replace(index=index, categorical=(*cells.categorical, *keys))
    return cells.noting(f"read {len(parts):,} parts of Parquet") if len(parts) > 1 else cells


def typed_cells(table: pa.Table) -> Cells:
    """An Arrow table's cells, with plain, trimmed text."""
    header = [name.strip() for name in table.column_names]
    columns, categorical = [], []
    for name, column in zip(header, table.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
            categorical.append(name)
        if column.type in (pa.string(), pa.large_string(), pa.string_view()):
            column = pc.utf8_trim_whitespace(column.cast(pa.string()))
        columns.append(column)
    lines = np.arange(1, table.num_rows + 1)
    return Cells(Layout(header, len(header)), columns, lines, (), tuple(categorical))


def _read_part(path: Path, room: int) -> pa.Table:
    import pyarrow.parquet

    with pa.OSFile(os.fsencode(path)) as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        if parquet.metadata.num_rows * parquet.metadata.num_columns > room:
            raise InputError(f"{path}: the table has more than the limit of {MAX_CELLS:,} cells")
        return parquet.read()
