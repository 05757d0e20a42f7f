"""The estimator's dealings with pandas: known classes as users give them, and repaired frames."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.fluid.assignment import classes_in_use
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.recipe import Recipe
from fluxplex.fluid.repairs import input_columns


def coded_classes(known: Any, features: Features) -> tuple[list[Any], np.ndarray]:
    """The classes in their order, and each row's or window's place among them, or -1."""
    rows = len(features.cells if features.window_of is None else features.window_of)
    given = np.asarray(known, object)
    if given.shape != (rows,):
        raise InputError(f"known has shape {given.shape}, but X has {rows:,} rows")
    column = pd.Series(given)
    column = column.mask(column.isin([-1, "-1", ""])).convert_dtypes()
    is_numeric = pd.api.types.is_numeric_dtype(column)
    column = column.convert_dtypes() if is_numeric else column.astype("string")
    codes, classes = pd.factorize(column, sort=True)
    if features.window_of is not None:
        words = pa.chunked_array([np.where(codes < 0, "", codes.astype(str))])
        codes = replace(features, carried={"known": words}).classes("known")
    return classes_in_use(classes.tolist(), codes)


def repaired_like(X: Any, repaired: np.ndarray, features: Features) -> np.ndarray | pd.DataFrame:
    """The (rows, n) repaired features in the form of `X`, whose other columns stay as they are."""
    recipe, is_frame = Recipe.of(features.recipe), hasattr(X, "columns")
    if recipe.window:
        return pd.DataFrame(repaired, columns=features.names)
    wanted = [column.name for column in recipe.columns]
    if not is_frame and recipe.names == wanted and np.shape(X) == repaired.shape:
        return repaired
    frame = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X).copy()
    names = [str(name).strip().casefold() for name in frame.columns]
    if not all(name.casefold() in names for name in wanted):  # they were matched by position
        names = [x.casefold() for x in (recipe.inputs if len(names) > len(wanted) else wanted)]
    for name, cells in input_columns(repaired, features.recipe):
        place = names.index(name.casefold())
        names[place] = ""  # another may differ from it only in case
        frame.isetitem(place, _like(frame.iloc[:, place], cells.to_pandas().set_axis(frame.index)))
    return frame if is_frame else frame.to_numpy()


def _like(old: pd.Series, new: pd.Series) -> pd.Series:
    """Repaired cells. A category keeps its own values and type, and has only its gaps filled."""
    if pd.api.types.is_float_dtype(new):
        return new
    spelled = {str(value).strip().casefold(): value for value in old.dropna().unique()}
    values = new.map(lambda word: spelled.get(word.casefold(), word), na_action="ignore")
    merged = old.astype(object).where(values.isna(), values)
    fits = values.dropna().isin(list(spelled.values())).all()
    return merged.astype(old.dtype) if fits else merged
