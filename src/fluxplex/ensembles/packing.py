"""Stacks of adjacency matrices: checking them, and storing them as a bit a pair of nodes."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fluxplex.errors import InputError


def as_adjacency(adjacency: ArrayLike, directed: bool = False) -> NDArray[np.bool_]:
    """Check that `adjacency` (samples, layers, N, N) holds simple graphs."""
    array = as_stack(adjacency)
    for part in batches(len(array), array[:1].size):
        check_simple(array[part], directed)
    return np.ascontiguousarray(array, dtype=bool)


def as_stack(adjacency: ArrayLike) -> NDArray:
    """Check the shape alone."""
    array = np.asarray(adjacency)
    if array.ndim != 4 or array.shape[2] != array.shape[3] or array.shape[1] < 1:
        raise InputError(
            f"adjacency must have the shape (samples, layers, N, N), not {array.shape}"
        )
    if array.shape[2] < 2:
        raise InputError("a graph needs at least two nodes to have a spectral gap")
    return array


def check_simple(block: Any, directed: bool) -> None:
    """Check the cells of an array, or of a tensor on any device."""
    if "bool" not in str(block.dtype) and not ((block == 0) | (block == 1)).all():
        raise InputError("adjacency must hold only 0 and 1; fluxplex.analyze takes weights")
    if block.diagonal(0, 2, 3).any():
        raise InputError("adjacency must have an empty diagonal: no self-loops")
    if not directed and (block != block.swapaxes(2, 3)).any():
        raise InputError("adjacency must be symmetric: the layers are undirected")


def batches(count: int, cells_each: int, cells: int = 2**21) -> Iterator[slice]:
    """Consecutive slices of `count` items that each hold about `cells` cells."""
    size = max(1, cells // max(1, cells_each))
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def pack(adjacency: NDArray[np.bool_], directed: bool = False) -> NDArray[np.uint8]:
    """(..., N, N) -> (..., bytes): the upper triangle row by row, high bit first.

    With direction, that of the transpose follows, from a new byte.
    """
    if directed:
        return np.concatenate([pack(adjacency), pack(adjacency.swapaxes(-1, -2))], axis=-1)
    triangle = adjacency.reshape(*adjacency.shape[:-2], -1).take(_cells(adjacency.shape[-1]), -1)
    return np.packbits(triangle, axis=-1)


def unpack(packed: NDArray[np.uint8], n_nodes: int) -> NDArray[np.bool_]:
    """The inverse of `pack`."""
    bits = np.unpackbits(packed, axis=-1, count=8 * packed.shape[-1] + 1).view(bool)
    return bits.take(bit_of_cell(n_nodes, packed.shape[-1]), axis=-1)


def is_directed(n_nodes: int, n_bytes: int) -> bool:
    """Whether a packed layer of this length holds both triangles."""
    return 8 * n_bytes >= len(_cells(n_nodes)) + 8


@lru_cache(maxsize=4)
def bit_of_cell(n_nodes: int, n_bytes: int) -> NDArray[np.intp]:
    """(N, N): which bit holds each cell. The diagonal points at a zero just past the last byte."""
    cells = _cells(n_nodes)
    index = np.full((n_nodes, n_nodes), 8 * n_bytes)
    index.flat[cells] = np.arange(len(cells))
    return np.minimum(index, index.T + 4 * n_bytes * is_directed(n_nodes, n_bytes))


@lru_cache(maxsize=4)
def _cells(n_nodes: int) -> NDArray[np.intp]:
    return np.ravel_multi_index(np.triu_indices(n_nodes, 1), (n_nodes, n_nodes))
