"""One layer by itself: its size, its λ2, and the pieces that it falls into."""

from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.network import Multiplex
from fluxplex.spectral import modes
from fluxplex.spectral.connectivity import closed_components, components, has_edge


@dataclass(frozen=True)
class Layer:
    """One layer by itself, at its `rate`.

    Attributes:
        edges: Arcs, if it is `directed`.
        components: Of a directed layer, only those that no arc leaves.
        cut_off: The nodes in all those components but the largest.
        nodes: How many have an edge in it.
    """

    name: str
    edges: int
    components: int
    lambda2: float
    cut_off: tuple[str, ...] = field(repr=False)
    nodes: int
    directed: bool
    rate: float


class Pieces(NamedTuple):
    """A graph's closed components: their number, the nodes outside the largest, and all of them.

    `traps` is empty if they cover the graph, as they do without direction.
    """

    closed: int
    cut_off: tuple[str, ...]
    traps: tuple[str, ...]


def layer_of(
    multiplex: Multiplex, name: str, matrix: sparse.csr_array, rate: float, copies: str
) -> Layer:
    count, cut_off, _ = pieces_of(multiplex, matrix, copies)
    try:
        gap = modes.layer_lambda2(matrix, copies) if count == 1 else 0.0
    except InputError as error:
        raise InputError(f"layer {name}: {error}") from None
    directed = name in multiplex.directed_layers
    edges, nodes = matrix.nnz // (1 if directed else 2), int(has_edge(matrix).sum())
    return Layer(name, edges, count, gap, cut_off, nodes, directed, rate)


def pieces_of(multiplex: Multiplex, adjacency: sparse.csr_array, copies: str) -> Pieces:
    labels = components(adjacency)
    if not labels.any():
        return Pieces(1, (), ())
    exists = has_edge(adjacency) | (copies == "all")
    closed = closed_components(adjacency, labels)[labels] & exists
    sizes = np.bincount(labels[closed], minlength=1)
    outside = closed & (labels != sizes.argmax())
    traps = () if (closed == exists).all() else tuple(compress(multiplex.nodes, closed.tolist()))
    count = int(np.count_nonzero(sizes))
    return Pieces(count, tuple(compress(multiplex.nodes, outside.tolist())), traps)
