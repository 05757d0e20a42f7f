"""Stacks of adjacency matrices: checking them, and storing them as a bit a pair of nodes."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fluxplex.errors import InputError


def as_adjacency(adjacency: ArrayLike) -> NDArray[np.bool_]:
    """Check that `adjacency` (samples, layers, N, N) holds simple undirected graphs."""
    array = np.asarray(adjacency)
    if array.ndim != 4 or array.shape[2] != array.shape[3] or array.shape[1] < 1:
        raise InputError(
            f"adjacency must have the shape (samples, layers, N, N), not {array.shape}"
        )
    if array.shape[2] < 2:
        raise InputError("a graph needs at least two nodes to have a spectral gap")
    for part in batches(len(array), array[:1].size):
        block = array[part]
        if block.dtype != bool and not ((block == 0) | (block == 1)).all():
            raise InputError("adjacency must hold only 0 and 1; fluxplex.analyze takes weights")
        if block.diagonal(axis1=2, axis2=3).any():
            raise InputError("adjacency must have an empty diagonal: no self-loops")
        if not np.array_equal(block, block.swapaxes(2, 3)):
            raise InputError("adjacency must be symmetric: the layers are undirected")
    return np.ascontiguousarray(array, dtype=bool)


def batches(count: int, cells_each: int, cells: int = 2**21) -> Iterator[slice]:
    """Consecutive slices of `count` items that each hold about `cells` cells."""
    size = max(1, cells // max(1, cells_each))
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def pack(adjacency: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """(..., N, N) -> (..., bytes): the upper triangle row by row, high bit first."""
    triangle = adjacency.reshape(*adjacency.shape[:-2], -1).take(_cells(adjacency.shape[-1]), -1)
    return np.packbits(triangle, axis=-1)


def unpack(packed: NDArray[np.uint8], n_nodes: int) -> NDArray[np.bool_]:
    """The inverse of `pack`."""
    bits = np.unpackbits(packed, axis=-1, count=len(_cells(n_nodes)) + 1).view(bool)
    return bits.take(bit_of_cell(n_nodes), axis=-1)


@lru_cache(maxsize=4)
def bit_of_cell(n_nodes: int) -> NDArray[np.intp]:
    """(N, N): which bit holds each cell. The diagonal points at a zero just past the last."""
    cells = _cells(n_nodes)
    index = np.full((n_nodes, n_nodes), len(cells))
    index.flat[cells] = np.arange(len(cells))
    return np.minimum(index, index.T)


@lru_cache(maxsize=4)
def _cells(n_nodes: int) -> NDArray[np.intp]:
    return np.ravel_multi_index(np.triu_indices(n_nodes, 1), (n_nodes, n_nodes))
