"""Read adjacency matrices from Matrix Market, NumPy and MATLAB files, with SciPy and NumPy."""

import io
import math
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import scipy.io
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.readers.limits import check_declared, check_entries
from fluxplex.multiplex.readers.listing import Listing, tidy
from fluxplex.multiplex.readers.matrices import matrix_listing
from fluxplex.multiplex.readers.options import Request
from fluxplex.report.wording import some
from fluxplex.tables.text import open_file, reading

_DAMAGE = (ValueError, TypeError, KeyError, IndexError, OverflowError)


def read_matrix_market(path: Path, request: Request) -> Iterator[Listing]:
    with reading(path, *_DAMAGE), open_file(path) as file:
        # From memory: SciPy's parser aborts the process if a file closes under it.
        content = file.read().removeprefix(b"\xef\xbb\xbf").lstrip()
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(content))
        if rows != columns:
            raise InputError(f"{path}: the matrix is {rows:,} x {columns:,}, which is not square")
        check_declared(path, rows, 1, request)
        check_entries(path, entries)
        matrix = scipy.io.mmread(io.BytesIO(content + b"\n"))
    yield matrix_listing(path, matrix, None, request)


def read_numpy(path: Path, request: Request) -> Iterator[Listing]:
    """What `numpy.save`, `numpy.savez` or `scipy.sparse.save_npz` wrote. Never a pickle in it."""
    with reading(path, zipfile.BadZipFile, *_DAMAGE), open_file(path) as file:
        if not zipfile.is_zipfile(file):
            file.seek(0)
            check_entries(path, _entries(path, file))
            file.seek(0)
            arrays = {path.stem: np.load(file)}
        else:
            archive = zipfile.ZipFile(file)
            check_entries(path, sum(_entries(path, archive.open(x)) for x in archive.namelist()))
            file.seek(0)
            arrays = dict(np.load(file))
            if {"format", "shape", "data"} <= arrays.keys():
                check_declared(path, int(arrays["shape"].max()), 1, request)
                file.seek(0)
                arrays = {path.stem: _checked(sparse.load_npz(file))}
    return _layers(path, arrays, request)


def _entries(path: Path, file: IO[bytes]) -> int:
    """How many numbers an array holds, from its header alone."""
    npy = np.lib.format
    read = (
        npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    )
    shape, _, kind = read(file)
    if kind.hasobject:
        raise InputError(
            f"{path}: holds Python objects, as a pickle, and pickles are not read; "
            "save plain arrays, or each sparse layer with scipy.sparse.save_npz"
        )
    return math.prod(shape) * max(1, kind.itemsize // 8)


def _checked(matrix: Any) -> Any:
    """SciPy trusts stored indices, and crashes on damaged ones."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def read_matlab(path: Path, request: Request) -> Iterator[Listing]:
    """Matrices in variables of their own, in a cell array, in a struct or in a 3-D array."""
    with (
        reading(path, scipy.io.matlab.MatReadError, *_DAMAGE),
        open_file(path) as file,
        warnings.catch_warnings(action="ignore"),
    ):
        if scipy.io.matlab.matfile_version(file)[0] == 2:
            raise InputError(f"{path}: this is MATLAB's format 7.3, or HDF5; save it with -v7")
        declared = scipy.io.whosmat(file)
        check_entries(path, sum(math.prod(x) for _, x, kind in declared if kind != "sparse"))
        check_declared(
            path, max((x[0] for _, x, k in declared if k == "sparse"), default=0), 0, request
        )
        variables = scipy.io.loadmat(file, simplify_cells=True)
        arrays = dict(x for name, *_ in declared for x in _unpacked(name, variables[name]))
    return _layers(path, arrays, request)


def _unpacked(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for field, item in value.items():
            yield from _unpacked(f"{name}.{field}", item)
    elif sparse.issparse(value):
        yield name, _checked(value)
    elif not isinstance(value, list) and np.asarray(value).dtype != object:
        yield name, np.asarray(value)
    elif all(isinstance(item, str) for item in value):
        yield name, np.array(value, str)
    else:
        for place, item in enumerate(value if isinstance(value, list) else value.ravel("F"), 1):
            yield from _unpacked(f"{name}{{{place}}}", item)


def _layers(path: Path, arrays: dict[str, Any], request: Request) -> Iterator[Listing]:
    """A layer for each square matrix. Text of the right length names the nodes or the layers."""
    stacks = {name: _slices(path, name, x) for name, x in arrays.items() if x.dtype.kind != "U"}
    matrices = {key: x for stack in stacks.values() for key, x in stack.items()}
    shapes = [f"{name} ({' x '.join(map(str, x.shape)) or 1})" for name, x in arrays.items()]
    if len(sizes := {matrix.shape[0] for matrix in matrices.values()}) != 1:
        fault = "square matrices of several sizes" if sizes else "no square matrix"
        raise InputError(f"{path}: holds {fault}: {some(shapes) or 'it is empty'}")
    (size,) = sizes
    check_declared(path, size, len(matrices), request)

    texts = {name: x.ravel().tolist() for name, x in arrays.items() if x.dtype.kind == "U"}
    of_layers = _names_among(texts, len(matrices), "layer" if len(matrices) == size else "")
    of_nodes = _names_among({x: texts[x] for x in texts if x != of_layers}, size, "")
    labels = list(map(tidy, texts[of_nodes])) if of_nodes else None
    names = map(tidy, texts[of_layers]) if of_layers else matrices
    notes = [f"nodes named by {of_nodes!r}"] * bool(of_nodes)
    if unused := [x for x in arrays if not stacks.get(x) and x not in (of_layers, of_nodes)]:
        notes.append(f"ignored, as no square matrices: {some(unused)}")
    for name, (key, matrix) in zip(names, matrices.items(), strict=True):
        listing = matrix_listing(
            f"{path}, {key}" if len(arrays) > 1 or len(matrices) > 1 else path,
            matrix,
            labels,
            request,
        )
        listing.name, listing.notes = name, listing.notes + notes
        yield listing


def _slices(path: Path, name: str, array: Any) -> dict[str, Any]:
    """The square matrices in an array: itself, or its layers along the first or the last axis."""
    shape = array.shape
    if len(shape) == 2 and shape[0] == shape[1] > 1:
        return {name: array}
    if len(shape) != 3 or shape[1] not in (shape[0], shape[2]) or shape[1] < 2:
        return {}
    is_last = path.suffix.lower() == ".mat" if len(set(shape)) == 1 else shape[0] == shape[1]
    stack = np.moveaxis(array, 2, 0) if is_last else array
    check_declared(path, shape[1], max(2, len(stack)), Request())
    return {f"{name} {place}": matrix for place, matrix in enumerate(stack, 1)}


def _names_among(texts: dict[str, list[str]], count: int, word: str) -> str | None:
    """The first list of `count` distinct texts, whose own name holds `word`."""
    fits = (x for x, names in texts.items() if len(names) == len(set(names)) == count > 1)
    return next((name for name in fits if word in name.lower()), None)
