"""Several rasters or cubes on one grid, as one stack of named bands."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.arrays import Array, as_bands
from fluxplex.fluid.inputs.bands import Bands
from fluxplex.report.wording import shown

MAX_PIXELS = 2**31
MAX_CELLS = 2**35
MAX_LINE_CELLS = 2**25  # a block has at least one line
_BLOCK_CELLS = 1 << 23
_BLOCK_PIXELS = 1 << 18


@dataclass
class Stack:
    """The bands of `files`, in their order. `grid` is the one whose georeference counts."""

    files: list[Bands]
    grid: Bands
    names: list[str]
    notes: list[str]

    @property
    def file_of(self) -> np.ndarray:
        """(bands,) each one's place in `files`."""
        return np.repeat(np.arange(len(self.files)), [file.count for file in self.files])

    @property
    def dtype(self) -> np.dtype:
        return np.result_type(*(file.dtype for file in self.files))

    def strips(self) -> Iterator[tuple[int, int]]:
        """First and stop lines of blocks whose size does not depend on the scene's height."""
        height, width = self.grid.shape
        step = max(1, min(_BLOCK_PIXELS, _BLOCK_CELLS // len(self.names)) // width)
        return ((start, min(start + step, height)) for start in range(0, height, step))

    def read(self, bands: Sequence[int], start: int, stop: int) -> np.ndarray:
        """(pixels, bands) of those lines."""
        block = np.empty((len(bands), (stop - start) * self.grid.shape[1]), self.dtype)
        file_of, first = self.file_of[list(bands)], 0
        for number, file in enumerate(self.files):
            if (places := np.flatnonzero(file_of == number)).size:
                values = file.read([bands[place] - first for place in places.tolist()], start, stop)
                if len(places) == len(bands):
                    return values.reshape(len(bands), -1).astype(self.dtype, copy=False).T
                block[places] = values.reshape(len(places), -1)
            first += file.count
        return block.T


def open_bands(
    source: Path | Array, exits: ExitStack, order: str | None, count: int | None = None
) -> list[Bands]:
    if isinstance(source, Array):
        return [as_bands(source, order, count)]
    from fluxplex.fluid.inputs.rasters import open_raster  # GDAL is slow to load

    return open_raster(source, exits)


def stacked(files: list[Bands]) -> Stack:
    grid = next((file for file in files if file.transform), files[0])
    notes = [note for file in files for note in (*file.notes, *grid_notes(grid, file))]
    (height, width), count = grid.shape, sum(file.count for file in files)
    if height * width > MAX_PIXELS or height * width * count > MAX_CELLS:
        raise InputError(
            f"{grid.path}: {height:,} x {width:,} pixels in {count:,} band(s) are past the limits "
            f"of {MAX_PIXELS:,} pixels and {MAX_CELLS:,} cells"
        )
    if width * count > MAX_LINE_CELLS:
        raise InputError(
            f"{grid.path}: a line has {width * count:,} cells; the limit is {MAX_LINE_CELLS:,}"
        )
    return Stack(files, grid, _band_names(files), notes)


def grid_notes(grid: Bands, file: Bands) -> list[str]:
    """Refuse a file on another grid. One that differs only in its declared CRS gets a note."""
    if file.shape != grid.shape:
        raise InputError(
            "{}: has {:,} x {:,} pixels, but {} has {:,} x {:,}; resample them to one grid".format(
                file.path, *file.shape, grid.path, *grid.shape
            )
        )
    if not (file.transform and grid.transform):
        is_bare = bool(grid.transform)
        return [f"{file.path.name} has no georeference; it is laid on {grid.path.name}"] * is_bare
    ours, theirs = (np.reshape(x.transform or (), (2, 3)) for x in (grid, file))
    corners = [[0, grid.shape[1], 0], [0, 0, grid.shape[0]], [1, 1, 1]]
    if np.abs((ours - theirs) @ corners).max() > 0.01 * np.abs(ours[:, :2]).max():  # of a pixel
        raise InputError(
            f"{file.path}: lies on another grid than {grid.path}: {_placement(theirs)} against "
            f"{_placement(ours)}; resample them to one grid"
        )
    if file.crs == grid.crs:
        return []
    from fluxplex.fluid.inputs.rasters import crs_name

    own, other = crs_name(file.crs), crs_name(grid.crs)
    return [
        f"{file.path.name} declares the CRS {own} and {grid.path.name} {other}; "
        "their grids are equal, so they are taken to lie on each other"
    ] * (own != other)


def _placement(transform: np.ndarray) -> str:
    (a, _, x), (_, e, y) = transform
    return f"corner ({x:.10g}, {y:.10g}) and pixels of {abs(a):.6g} x {abs(e):.6g}"


def _band_names(files: Sequence[Bands]) -> list[str]:
    """The files' own names for them, if those tell them apart; else they take the files' names."""
    own = [name for file in files for name in file.names or ()]
    is_enough = len(set(own)) == len(own)
    names: list[str] = []
    for file in files:
        numbered = [f"band {band}" for band in range(1, file.count + 1)]
        if len(files) == 1 or (file.names and is_enough):
            names += file.names or numbered
        elif file.count == 1:
            names.append(shown(file.path.stem))
        else:
            names += [f"{shown(file.path.stem)} {name}" for name in file.names or numbered]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({place})" for place, name in enumerate(names, 1)]
