"""Repaired features as the user's own columns again, and the cells that repair changed."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fluxplex.fluid.inputs.recipe import Recipe


class Changes(NamedTuple):
    """(changes,) each, in the order of the rows."""

    rows: np.ndarray
    features: np.ndarray
    values: np.ndarray


def changes_between(cells: np.ndarray, repaired: np.ndarray, first_row: int) -> Changes:
    rows, features = np.nonzero((cells != repaired) & np.isfinite(repaired))
    return Changes(
        (rows + first_row).astype(np.int32), features.astype(np.int16), repaired[rows, features]
    )


def patched(cells: np.ndarray, changes: Changes, start: int, stop: int) -> np.ndarray:
    """Those rows of the cells, with the changes made and NaN for what is still a gap."""
    part = np.where(np.isfinite(cells[start:stop]), cells[start:stop], np.nan)
    own = slice(*np.searchsorted(changes.rows, [start, stop]))
    part[changes.rows[own] - start, changes.features[own]] = changes.values[own]
    return part


def input_columns(cells: np.ndarray, recipe: Mapping[str, Any]) -> Iterator[tuple[str, pa.Array]]:
    """Each column's name and cells, with categories as words. Windows keep their statistics."""
    made, columns = Recipe.of(recipe), iter(np.ascontiguousarray(cells.T))
    if made.window:
        yield from ((name, _array(next(columns))) for name in made.names)
        return
    for column in made.columns:
        own = np.array([next(columns) for _ in range(column.width)])
        if column.levels is None:
            yield column.name, _array(own[0])
            continue
        level = own.argmax(axis=0) if len(column.levels) != 2 else (own[0] > 0.5).astype(int)
        yield column.name, pa.array(column.levels).take(pa.array(level, mask=np.isnan(own[0])))


def _array(values: np.ndarray) -> pa.Array:
    return pa.array(values, from_pandas=True)  # NaN becomes an empty cell
