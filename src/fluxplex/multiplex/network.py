"""A multiplex: undirected, weighted layers on one set of named nodes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import Edges, adjacency_of, edges_of
from fluxplex.report.wording import counted, some
from fluxplex.spectral.connectivity import components, mean_layer

MAX_LAYERS = 1_000
MAX_REPLICAS = 20_000_000  # nodes times layers


@dataclass(frozen=True, eq=False, repr=False)
class Multiplex:
    """Two or more layers that share their nodes. Made by `from_layers` or `read_multiplex`.

    Attributes:
        layers: By name, each a symmetric (nodes, nodes) matrix of positive weights, no loops.
        nodes: The nodes' names, in the matrices' order.
        notes: What was read, merged and dropped on the way here.
    """

    layers: dict[str, sparse.csr_array]
    nodes: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_size(len(self.nodes), list(self.layers))

    def __repr__(self) -> str:
        return f"<Multiplex of {len(self.nodes):,} nodes in the layers {some(self.layers)}>"

    @classmethod
    def from_layers(cls, layers: Iterable[Any] | Mapping[str, Any]) -> Self:
        """Build from adjacency matrices (NumPy, SciPy) or graphs (igraph, networkx).

        A mapping names the layers; otherwise they are numbered from 1. Graphs' nodes are matched
        by name, and their ``weight`` attribute is used. An arc either way is an edge.

        >>> Multiplex.from_layers({"road": [[0, 2], [2, 0]], "rail": [[0, 1], [0, 0]]})
        <Multiplex of 2 nodes in the layers road, rail>
        """
        named = layers.items() if isinstance(layers, Mapping) else enumerate(layers, 1)
        nodes: dict[str, int] = {}
        edges = {str(name): edges_of(layer, f"layer {name}", nodes) for name, layer in named}
        return cls.from_edges(edges, list(nodes))

    @classmethod
    def from_edges(
        cls, layers: Mapping[str, Edges], nodes: Sequence[str], notes: Sequence[str] = ()
    ) -> Self:
        """Build from each layer's edges, whose ends are places in `nodes`."""
        check_size(len(nodes), list(layers))
        changes: Counter[str] = Counter()
        matrices = {name: adjacency_of(x, len(nodes), changes) for name, x in layers.items()}
        changed = [f"{change}: {count:,}" for change, count in changes.items() if count]
        return cls(matrices, tuple(nodes), (*notes, *changed))

    @property
    def is_weighted(self) -> bool:
        return any((layer.data != 1).any() for layer in self.layers.values())

    def largest(self) -> Self:
        """The largest set of nodes that the layers connect together."""
        return self._keep(components(mean_layer(list(self.layers.values()))), "largest component")

    def core(self) -> Self:
        """The largest set of nodes that every layer connects by itself, using those nodes only."""
        layers = [layer.tocoo() for layer in self.layers.values()]
        groups, count = components(mean_layer(list(self.layers.values()))), 0
        while count <= groups.max():  # split the groups until no layer splits one further
            count = groups.max() + 1
            for layer in layers:
                inside = groups[layer.row] == groups[layer.col]
                ends = layer.row[inside], layer.col[inside]
                groups = components(sparse.csr_array((layer.data[inside], ends), layer.shape))
        if count == len(self.nodes):
            raise InputError("the core is empty: no two nodes are connected in every layer")
        return self._keep(groups, "core")

    def _keep(self, groups: NDArray[np.integer], what: str) -> Self:
        """The largest group. Ties go by structure, so that names and order play no part."""
        degrees = [layer.sum(axis=1) for layer in self.layers.values()]
        degrees = [degree / (degree.max() or 1) for degree in degrees]
        traits = [np.bincount(groups, d**power).round(9) for power in (2, 1) for d in degrees]
        sizes = np.bincount(groups)
        kept = groups == np.lexsort([*traits, sizes])[-1]
        if kept.all():
            return self
        names = np.array(self.nodes, dtype=object)
        note = f"kept the {what}; dropped {counted((~kept).sum(), 'node')}: {some(names[~kept])}"
        if (rivals := (sizes == sizes.max()).sum()) > 1:
            note += f" (of {rivals} equally large sets, this is the most strongly linked)"
        return replace(
            self,
            layers={name: layer[kept][:, kept] for name, layer in self.layers.items()},
            nodes=tuple(names[kept]),
            notes=(*self.notes, note),
        )


def check_size(n_nodes: int, layers: Sequence[str]) -> None:
    """Refuse what is too small to be a multiplex, or too large to analyse."""
    if len(layers) < 2:
        found = f"only a single layer, {layers[0]}" if layers else "no layer"
        raise InputError(f"there is {found}; a multiplex needs at least two layers")
    if n_nodes < 2:
        raise InputError("a multiplex needs at least two nodes")
    if len(layers) > MAX_LAYERS or n_nodes * len(layers) > MAX_REPLICAS:
        raise InputError(
            f"{n_nodes:,} nodes in {len(layers):,} layers are past the limits of {MAX_LAYERS:,} "
            f"layers and {MAX_REPLICAS:,} nodes times layers"
        )
