"""Features from arrays and data frames, for the library."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.utils import check_array

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.categories import has_few, levels_of
from fluxplex.fluid.inputs.clocks import is_date
from fluxplex.fluid.inputs.codes import Gaps, blank_codes, learn_codes
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.from_tables import recipe_features, table_features
from fluxplex.fluid.inputs.options import DEFAULTS, Options
from fluxplex.fluid.inputs.recipe import Column, Recipe
from fluxplex.fluid.inputs.windows import windowed
from fluxplex.tables.parquet import typed_cells
from fluxplex.tables.table import Table, named

SOURCE = "X"


def features_of(
    X: Any, options: Options = DEFAULTS, recipe: Mapping[str, Any] | None = None
) -> Features:
    """Every numeric column is a feature, and with `categories` so is text. `X` is not changed.

    Args:
        X: (rows, columns) an array, a list of rows, or a pandas, Polars or Arrow table.
        recipe: That of earlier features, to make the same ones: from a data frame by the columns'
            names, and from an array by their positions.
    """
    known = None if recipe is None else Recipe.of(recipe)
    is_plain = not (options.ignore or options.use or options.class_sources)
    is_plain &= not (known and any(column.levels for column in known.columns))
    names = [str(name).strip() for name in X.columns] if _is_pandas(X) else None
    if names is not None:  # a frame of numbers in the right order need not be copied
        is_plain &= all(kind.kind in "iuf" for kind in X.dtypes) and not _index(X)
        is_plain &= len(set(names)) == len(names) and all(names)
        is_plain &= not (known and known.is_named and names != [x.name for x in known.columns])
    elif hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", "ab")) == 2:
        is_plain = False
    if is_plain:
        cells = _numbers(X)
        if not known or cells.shape[1] == len(known.columns):
            is_named = names is not None and all(isinstance(name, str) for name in X.columns)
            return _from_numbers(cells, names, is_named, options, known)
    table = _table(X)
    if known:
        return recipe_features([table], known, options)
    forced = [x for x in table.columns if x not in table.index and _is_usable(table, x, options)]
    return table_features([table], options, forced)


def _is_pandas(X: Any) -> bool:
    return "pandas" in sys.modules and isinstance(X, sys.modules["pandas"].DataFrame)


def _index(frame: Any) -> bool:
    """Whether a frame's index holds moments."""
    return frame.index.dtype.kind in "mM"


def _numbers(X: Any) -> np.ndarray:
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.result_type(X.dtype, "f4")), np.nan)
    elif "pandas" in sys.modules and (isinstance(X, list | tuple) or getattr(X, "dtype", 0) == "O"):
        X = np.asarray(X)
        X = np.where(sys.modules["pandas"].isna(X), np.nan, X) if X.dtype == object else X
    return check_array(X, dtype=[np.float64, np.float32], ensure_all_finite=False)


def _from_numbers(
    cells: np.ndarray,
    names: list[str] | None,
    is_named: bool,
    options: Options,
    recipe: Recipe | None,
) -> Features:
    gaps = Gaps.of([*(recipe.missing if recipe else ()), *options.missing])
    if recipe:
        columns = recipe.columns
    else:
        numbered = (f"column {place}" for place in range(1, cells.shape[1] + 1))
        columns = [Column(name) for name in names or numbered]
        learn_codes(cells, columns, gaps)
    names = [column.name for column in columns]
    cells, notes = blank_codes(cells, columns, gaps, copy=True, is_new=bool(recipe))
    features = Features(SOURCE, cells, names, {}, None, notes)
    if window := recipe.window if recipe else options.window and int(options.window):
        features = windowed(features, window)
    if recipe:
        return recipe.stamped(features)
    missing = list(map(str, options.missing))
    made = Recipe([columns], features.names, [SOURCE], is_named, names, missing, None, window)
    return replace(features, recipe=made.as_json())


def _table(X: Any) -> Table:
    index: tuple[str, ...] = ()
    if _is_pandas(X):
        columns = [_column(cells) for _, cells in X.items()]
        names = list(map(str, X.columns))
        has_header = all(isinstance(name, str) for name in X.columns)
        if _index(X):
            index = ("index" + "_" * sum(name.startswith("index") for name in names),)
            columns, names = [*columns, _column(X.index)], [*names, *index]
        arrow = pa.Table.from_arrays(columns, names)
    elif hasattr(X, "__arrow_c_stream__"):
        arrow, has_header = pa.table(X), True
    else:
        cells = check_array(X, dtype=None, ensure_all_finite=False)
        names = [f"column {place}" for place in range(1, cells.shape[1] + 1)]
        arrow, has_header = pa.table([_column(column) for column in cells.T], names), False
    if not (arrow.num_rows and arrow.num_columns):
        raise InputError(f"{SOURCE}: has {arrow.num_rows} rows and {arrow.num_columns} columns")
    return replace(named(Path(SOURCE), typed_cells(arrow)), has_header=has_header, index=index)


def _column(cells: Any) -> pa.Array:
    try:
        return pa.array(cells, from_pandas=True)
    except pa.ArrowException:  # numbers and words mixed
        return pa.array(["" if cell is None else str(cell) for cell in cells])


def _is_usable(table: Table, name: str, options: Options) -> bool:
    """All but moments, and text that names the rows rather than sorting them."""
    kind = table.columns[name].type
    if name in table.categorical or pa.types.is_boolean(kind):
        return options.categories
    if not pa.types.is_string(kind):
        return not (pa.types.is_temporal(kind) or pa.types.is_nested(kind))
    if table.numbers(name).is_numeric:
        return True
    levels = levels_of(table.text(name), ())
    return options.categories and has_few(levels, len(table)) and not is_date(levels[0])
