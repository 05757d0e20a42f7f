"""How the layers of a multiplex are joined: which copies of a node exist, and their links."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.spectral.connectivity import Layers, has_edge

TOPOLOGIES = ("all", "chain", "ring")
COPIES = ("all", "present")


@dataclass(frozen=True)
class Coupling:
    """The links between the copies of a node.

    Attributes:
        strength: The weight w of each link, in the unit of the edges' weights. Infinity is the
            strong-coupling limit, which is the same for every topology.
        topology: ``all`` joins every two copies. ``chain`` joins each to the next in the layers'
            order, and ``ring`` also the last to the first if there are three or more.
        copies: ``all`` puts every node in every layer; ``present`` only where it has an edge.
    """

    strength: float = math.inf
    topology: str = "all"
    copies: str = "all"

    def __post_init__(self) -> None:
        if not self.strength > 0:
            raise InputError(f"the coupling must be above 0, not {self.strength:g}")
        if 1e290 < self.strength < math.inf:
            raise InputError(
                f"the coupling {self.strength:g} is too large; leave it out for the limit"
            )
        for name, choices in (("topology", TOPOLOGIES), ("copies", COPIES)):
            if (given := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {given!r}")

    @property
    def is_limit(self) -> bool:
        return self.strength == math.inf

    def at(self, strength: float | None) -> Self:
        """The same links at another strength. None is the limit."""
        return replace(self, strength=math.inf if strength is None else float(strength))

    def present(self, layers: Layers) -> NDArray[np.bool_]:
        """Which copies exist, (layers, nodes)."""
        if self.copies == "all":
            return np.ones((len(layers), layers[0].shape[0]), bool)
        return np.array([has_edge(layer) for layer in layers])

    def laplacian(self, count: int) -> NDArray[np.float64]:
        """The Laplacian of the links among `count` copies of one node, at strength 1.

        >>> Coupling(topology="chain").laplacian(3).tolist()
        [[1.0, -1.0, 0.0], [-1.0, 2.0, -1.0], [0.0, -1.0, 1.0]]
        """
        links = np.zeros((count, count))
        links[tuple(Copies(np.ones((count, 1), bool), self.topology).links.T)] = 1
        return np.diag((links + links.T).sum(axis=1)) - links - links.T

    def gap(self, count: int) -> float:
        """λ2 of `laplacian`. With every copy present, the multiplex's λ2 is at most w times it."""
        if self.topology == "all" or count < 3:
            return float(count)
        return 4 * math.sin(math.pi / count / (2 if self.topology == "chain" else 1)) ** 2


class Copies:
    """The copies that exist, numbered layer by layer: the rows of the supra-Laplacian.

    Attributes:
        rows: Each copy's row, (layers, nodes); -1 if it is absent.
        counts: The number of each node's copies.
    """

    def __init__(self, present: NDArray[np.bool_], topology: str) -> None:
        self.present, self.topology = present, topology
        self.counts = present.sum(axis=0)
        self.size = int(self.counts.sum())
        self.rows = np.full(present.shape, -1, np.int32)
        self.rows[present] = np.arange(self.size)

    @cached_property
    def nodes(self) -> NDArray[np.intp]:
        """The node of each row."""
        return np.nonzero(self.present)[1]

    @property
    def n_links(self) -> int:
        """At most; counted without making them."""
        return int(self.counts @ (self.counts - 1)) // 2 if self.topology == "all" else self.size

    @cached_property
    def links(self) -> NDArray[np.int32]:
        """The two rows of each link, (links, 2)."""
        rows = self.rows.T[self.present.T]  # node by node
        nodes, found = self.nodes[rows], [np.empty((0, 2), np.int32)]
        for step in range(1, self.counts.max() if self.topology == "all" else 2):
            same = nodes[:-step] == nodes[step:]
            found.append(np.column_stack([rows[:-step][same], rows[step:][same]]))
        if self.topology == "ring":
            ends, closes = self.counts.cumsum(), self.counts > 2
            found.append(
                np.column_stack([rows[(ends - self.counts)[closes]], rows[ends[closes] - 1]])
            )
        return np.concatenate(found)

    def between(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        """The links' Laplacian times x, from differences, which a strong coupling makes tiny."""
        if self.topology != "all":
            return self._incidence[1] @ (self._incidence[0] @ x)
        if self.size == self.present.size:
            copies = x.reshape(self.present.shape)
            offsets = copies - copies[0]
            return (len(copies) * offsets - offsets.sum(axis=0)).ravel()
        offsets = x - x[self._last]
        return self.counts[self.nodes] * offsets - np.bincount(self.nodes, offsets)[self.nodes]

    @cached_property
    def _last(self) -> NDArray[np.int32]:
        return self.rows.max(axis=0)[self.nodes]

    @cached_property
    def _incidence(self) -> tuple[sparse.csr_array, sparse.csc_array]:
        matrix = incidence(self.links, self.size)
        return matrix, matrix.T


def incidence(ends: NDArray[np.int32], size: int) -> sparse.csr_array:
    """The matrix (edges, size) that takes the difference along each edge of `ends` (edges, 2)."""
    starts = np.arange(0, ends.size + 1, 2, dtype=np.int32)
    signs = np.tile([1.0, -1.0], len(ends))
    return sparse.csr_array((signs, ends.ravel(), starts), shape=(len(ends), size))
