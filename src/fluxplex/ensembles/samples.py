"""Labelled multiplexes, kept packed."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fluxplex.ensembles.packing import is_directed


@dataclass(frozen=True)
class Samples:
    """Multiplexes in chunks (samples, layers, bytes), which may be memory-mapped files."""

    n_nodes: int
    chunks: Sequence[NDArray[np.uint8]]
    gaps: NDArray[np.float64]  # (samples, layers + 1)
    labels: NDArray[np.bool_]  # (samples,)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def n_layers(self) -> int:
        return self.chunks[0].shape[1]

    @property
    def directed(self) -> bool:
        return is_directed(self.n_nodes, self.chunks[0].shape[2])

    def take(self, rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        """The packed multiplexes at `rows`, which count through all chunks."""
        starts = np.cumsum([0, *map(len, self.chunks)])
        home = np.searchsorted(starts, rows, side="right") - 1
        taken = np.empty((len(rows), *self.chunks[0].shape[1:]), np.uint8)
        for chunk in np.unique(home):
            taken[home == chunk] = self.chunks[chunk][rows[home == chunk] - starts[chunk]]
        return taken

    def checksum(self) -> int:
        """Of the multiplexes and their labels, however they are cut into chunks."""
        value = 0
        for array in (*self.chunks, self.labels, self.gaps.astype(np.float32)):
            value = zlib.crc32(np.ascontiguousarray(array).data, value)
        return value
