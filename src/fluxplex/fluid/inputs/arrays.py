"""NumPy and MATLAB files: a matrix is a table, and a cube is a scene."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.bands import Bands
from fluxplex.fluid.inputs.matlab import load, variables_of
from fluxplex.report.wording import some
from fluxplex.tables.table import Table
from fluxplex.tables.text import reading

MAX_MAT_CELLS = 2_000_000_000


class Array(NamedTuple):
    path: Path
    values: np.ndarray
    notes: list[str]


def open_array(path: Path, variable: str | None = None) -> Array:
    """A ``.npy``, mapped; or of a ``.mat`` that `variable`, or else the largest cube or matrix."""
    notes = []
    values: np.ndarray
    if path.suffix.lower() == ".npy":
        with reading(path, ValueError):
            values = np.lib.format.open_memmap(path, mode="r")
    else:
        shapes = variables_of(path)
        if not shapes:
            raise InputError(f"{path}: holds no full array of numbers, outside structs and cells")
        name = variable or max(shapes, key=lambda x: (len(shapes[x]) == 3, np.prod(shapes[x])))
        if np.prod(shapes[name], dtype=float) > MAX_MAT_CELLS:
            raise InputError(f"{path}: {name!r} has more than the limit of {MAX_MAT_CELLS:,} cells")
        values = load(path, name)
        if not variable and len(shapes) > 1:
            others = some([repr(other) for other in shapes if other != name])
            notes.append(f"read the variable {name!r} of {path.name}, and not {others}")
    if values.dtype.kind not in "biuf" or not values.size:
        raise refusal(Array(path, values, notes))
    return Array(path, values, notes)


def refusal(array: Array) -> InputError:
    return InputError(
        f"{array.path}: holds {array.values.dtype} of shape {array.values.shape}; expected "
        "numbers, as rows x features or as rows x columns x bands"
    )


def as_table(array: Array) -> Table:
    if array.values.ndim != 2:
        raise refusal(array)
    values = array.values.T.astype(np.result_type(array.values.dtype, "f4"), order="C")
    columns = {f"column {i}": pa.chunked_array([cells]) for i, cells in enumerate(values, 1)}
    return Table(
        array.path, columns, np.arange(1, values.shape[1] + 1), False, array.notes, None, 1
    )


def as_bands(array: Array, order: str | None, count: int | None = None) -> Bands:
    """A cube, or one band.

    Args:
        order: Whether the bands come ``first`` or ``last``, if the user said so.
        count: How many bands are expected, which may settle that too.
    """
    path, values, notes = array
    if values.ndim not in (2, 3):
        raise refusal(array)
    if values.ndim == 3:
        ends = (values.shape[0] == count, values.shape[2] == count)
        is_first = order == "first" if order else ends[0] if sum(ends) == 1 else _leads(values)
        cube = values if is_first else np.moveaxis(values, 2, 0)
        other = "last" if is_first else "first"
        note = "took {}, of shape {}, for {:,} lines x {:,} columns x {:,} bands".format(
            path.name, values.shape, *cube.shape[1:], len(cube)
        )
        notes = [*notes, note + f"; if the bands come {other}, give --bands {other}" * (not order)]
    else:
        cube = values[None]
    dtype = np.result_type(values.dtype, "f4")

    def read(bands: Sequence[int], start: int, stop: int) -> np.ndarray:
        part = cube[:, start:stop]
        if isinstance(values, np.memmap):  # a fresh map, whose pages go with it
            fresh = np.lib.format.open_memmap(path, mode="r")
            part = np.ndarray(cube.shape, cube.dtype, fresh.ravel("K"), 0, cube.strides)
            part = part[:, start:stop]
        return (part if list(bands) == list(range(len(cube))) else part[list(bands)]).astype(dtype)

    return Bands(path, len(cube), (cube.shape[1], cube.shape[2]), dtype, read, notes=notes)


def _leads(cube: np.ndarray) -> bool:
    """Whether the first axis holds the bands, rather than the last.

    Bands tend to be fewer than lines, images are often square, and a band's mean differs from the
    other bands' by more than a line's from the other lines'. The evidence adds up as log odds.
    """
    first, middle, last = cube.shape
    sample = np.array(cube[tuple(slice(None, None, -(-n // 64)) for n in cube.shape)], float)
    sample[~np.isfinite(sample) | (sample == np.fmin.reduce(sample, axis=None))] = np.nan
    odds = 1.5 * np.log(last / first) + 2 * ((middle == last) - (middle == first))
    if (seen := np.isfinite(sample)).any() and (variance := np.nanvar(sample)):
        for sign, others in ((1, (1, 2)), (-1, (0, 1))):
            counts = seen.sum(axis=others)
            means = np.nansum(sample, axis=others)[counts > 0] / counts[counts > 0]
            odds += sign * np.log(means.var() / variance + 0.05)
    return bool(odds > 0)
