"""The numeric arrays in a MATLAB file. SciPy reads its older formats, and GDAL the HDF5 one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fluxplex.tables.kinds import head_of
from fluxplex.tables.text import reading

_INTEGERS = (f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
_NUMERIC = ("double", "single", "logical", *_INTEGERS)


def variables_of(path: Path) -> dict[str, tuple[int, ...]]:
    """Their shapes; nothing for a file that is no ``.mat``."""
    if path.suffix.lower() != ".mat":
        return {}
    if not _is_hdf5(path):
        return {name: shape for name, shape, kind in _by_scipy(path, "whosmat") if kind in _NUMERIC}
    with _by_gdal(path) as found:
        return {
            name: (x.width, x.height, x.count)[: 2 + (x.count > 1)] for name, x in found.items()
        }


def load(path: Path, name: str) -> np.ndarray:
    if not _is_hdf5(path):
        return np.asarray(_by_scipy(path, "loadmat", variable_names=[name])[name])
    with _by_gdal(path) as found:
        values = found[name].read().T  # MATLAB stores the axes in reverse
    return values[:, :, 0] if values.shape[2] == 1 else values


def _is_hdf5(path: Path) -> bool:
    return head_of(path).startswith(b"MATLAB 7.3")


def _by_scipy(path: Path, reader: str, **options: object) -> Any:
    import scipy.io

    faults = (ValueError, TypeError, IndexError, scipy.io.matlab.MatReadError)
    with reading(path, *faults), path.open("rb") as file:
        return getattr(scipy.io, reader)(file, **options)


@contextmanager
def _by_gdal(path: Path) -> Iterator[dict[str, Any]]:
    from fluxplex.fluid.inputs.rasters import offline, open_datasets

    with ExitStack() as exits, offline(path):
        datasets = open_datasets(path, exits).items()
        yield {
            name: x for name, x in datasets if x.tags(1).get("MATLAB_class", "double") in _NUMERIC
        }
