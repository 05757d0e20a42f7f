"""A multiplex: weighted layers, directed or not, on one set of named nodes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import methodcaller
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.core import common_components
from fluxplex.multiplex.edges import Edges, adjacency_of, edges_of, looks_directed
from fluxplex.report.wording import counted, some
from fluxplex.spectral.connectivity import components, is_symmetric, mean_layer

MAX_LAYERS = 1_000
MAX_REPLICAS = 20_000_000  # nodes times layers
MAX_WEIGHT = 1e250  # which leaves room for sums, and for couplings far above the weights


@dataclass(frozen=True, eq=False, repr=False)
class Multiplex:
    """Two or more layers that share their nodes. Made by `from_layers` or `read_multiplex`.

    Attributes:
        layers: By name, each a (nodes, nodes) matrix of positive weights, without loops. Entry
            (i, j) is the arc from i to j, so an undirected layer is symmetric.
        nodes: The nodes' names, in the matrices' order.
        notes: What was read, merged and dropped on the way here.
        other_reading: Makes the same input with direction ignored if it was honoured, or the
            reverse. None unless the input suggests a direction.
    """

    layers: dict[str, sparse.csr_array]
    nodes: tuple[str, ...]
    notes: tuple[str, ...] = ()
    other_reading: Callable[[], "Multiplex"] | None = None

    def __post_init__(self) -> None:
        check_size(len(self.nodes), list(self.layers))
        _check_weights(self.layers)

    def __repr__(self) -> str:
        return f"<Multiplex of {len(self.nodes):,} nodes in the layers {some(self.layers)}>"

    @classmethod
    def from_layers(
        cls, layers: Iterable[Any] | Mapping[str, Any], directed: bool | None = None
    ) -> Self:
        """Build from adjacency matrices (NumPy, SciPy) or graphs (igraph, networkx).

        A mapping names the layers; otherwise they are numbered from 1. Graphs' nodes are matched
        by name, and their ``weight`` attribute is used. A directed graph or an asymmetric matrix
        makes a directed layer, unless `directed` is False: then an arc either way is an edge.

        >>> Multiplex.from_layers({"road": [[0, 2], [2, 0]], "rail": [[0, 1], [0, 0]]})
        <Multiplex of 2 nodes in the layers road, rail>
        """
        named = layers.items() if isinstance(layers, Mapping) else enumerate(layers, 1)
        nodes: dict[str, int] = {}
        edges = {str(name): edges_of(layer, f"layer {name}", nodes) for name, layer in named}
        return cls.from_edges(edges, list(nodes), directed=directed)

    @classmethod
    def from_edges(
        cls,
        layers: Mapping[str, Edges],
        nodes: Sequence[str],
        notes: Sequence[str] = (),
        directed: bool | None = None,
    ) -> Self:
        """Build from each layer's edges, whose ends are places in `nodes`.

        Args:
            directed: None honours what the edges declare. True also takes those that declare
                nothing for arcs. False ignores all direction.
        """
        check_size(size := len(nodes), list(layers))
        changes: Counter[str] = Counter()
        matrices = {name: adjacency_of(x, size, changes, directed) for name, x in layers.items()}
        if directed:
            both = sum(x.arcs(True).size - x.arcs(True).sum() for x in layers.values())
            changes["edges declared undirected, which run both ways"] = both
        changed = [f"{change}: {count:,}" for change, count in changes.items() if count]

        other, read = None, partial(cls.from_edges, layers, nodes, notes)
        if any(x.arcs(directed).any() for x in layers.values()):
            other = partial(read, False)
        elif any(x.arcs(None).any() for x in layers.values()):
            other = partial(read, None)
        elif any(looks_directed(x, size) for x in layers.values()):
            other = partial(read, True)
        return cls(matrices, tuple(nodes), (*notes, *changed), other)

    @property
    def is_weighted(self) -> bool:
        return any((layer.data != 1).any() for layer in self.layers.values())

    @cached_property
    def directed_layers(self) -> tuple[str, ...]:
        """The layers in which some arc has no equal arc back."""
        return tuple(name for name, layer in self.layers.items() if not is_symmetric(layer))

    @property
    def directed(self) -> bool:
        return bool(self.directed_layers)

    def rates(self, given: Mapping[str, float] | str | None) -> dict[str, float]:
        """Every layer's rate, from a mapping or from text like ``road=2,rail=0.5``; 1 if unsaid.

        >>> Multiplex.from_layers({"a": [[0, 1], [1, 0]], "b": [[0, 1], [1, 0]]}).rates("B=2")
        {'a': 1.0, 'b': 2.0}
        """
        if isinstance(given, str):
            if not re.fullmatch(r"([^=]+=[^=,]+,)+", f"{given},"):
                raise InputError(f"rates are written as road=2,rail=0.5, not as {given!r}")
            given = dict(re.findall(r"([^=]+)=([^=,]+),?", given))
        names = {name.casefold(): name for name in self.layers} | {x: x for x in self.layers}
        rates = dict.fromkeys(self.layers, 1.0)
        for key, value in (given or {}).items():
            word = str(key).strip()
            if (name := names.get(word, names.get(word.casefold()))) is None:
                known = some(self.layers, 20)
                raise InputError(f"rates: no layer is called {word!r}; there are: {known}")
            try:
                rates[name] = float(value)
            except (TypeError, ValueError):
                rates[name] = np.nan
            if not 0 < rates[name] < np.inf:
                raise InputError(f"rates: {name} needs a finite number above 0, not {value}")
        return rates

    def scaled(self, rates: Mapping[str, float] | str | None) -> Self:
        """With each layer's weights multiplied by its rate."""
        factors = self.rates(rates)
        if set(factors.values()) == {1}:
            return self
        with np.errstate(over="ignore"):  # which the check of weights refuses
            layers = {name: layer * factors[name] for name, layer in self.layers.items()}
        return type(self)(layers, self.nodes, self.notes, self._then("scaled", factors))

    def largest(self) -> Self:
        """The largest set of nodes that the layers connect together, each to each along arcs."""
        groups = components(mean_layer(list(self.layers.values())))
        if groups.max() + 1 == len(self.nodes):
            raise InputError("there is no largest component: no two nodes reach each other")
        what = f"largest {'strongly connected ' * self.directed}component"
        return self._keep(groups, what, self._then("largest"))

    def core(self) -> Self:
        """The largest set of nodes that every layer connects by itself, using those nodes only."""
        groups = common_components(list(self.layers.values()))
        if groups.max() + 1 == len(self.nodes):
            raise InputError("the core is empty: no two nodes are connected in every layer")
        return self._keep(groups, "core", self._then("core"))

    def _then(self, method: str, *arguments: object) -> Callable[[], "Multiplex"] | None:
        """The other reading, put through the same step."""
        step = methodcaller(method, *arguments)
        return partial(_after, self.other_reading, step) if self.other_reading else None

    def _keep(
        self, groups: NDArray[np.integer], what: str, other: Callable[[], "Multiplex"] | None
    ) -> Self:
        """The largest group. Ties go by structure, so that names and order play no part."""
        degrees = [layer.sum(axis=1) for layer in self.layers.values()]
        degrees = [degree / (degree.max() or 1) for degree in degrees]
        traits = [np.bincount(groups, d**power).round(9) for power in (2, 1) for d in degrees]
        sizes = np.bincount(groups)
        kept = groups == np.lexsort([*traits, sizes])[-1]
        if kept.all():
            return replace(self, other_reading=other)
        names = np.array(self.nodes, dtype=object)
        note = f"kept the {what}; dropped {counted((~kept).sum(), 'node')}: {some(names[~kept])}"
        if (rivals := (sizes == sizes.max()).sum()) > 1:
            note += f" (of {rivals} equally large sets, this is the most strongly linked)"
        return replace(
            self,
            layers={name: layer[kept][:, kept] for name, layer in self.layers.items()},
            nodes=tuple(names[kept]),
            notes=(*self.notes, note),
            other_reading=other,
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


def _check_weights(layers: Mapping[str, sparse.csr_array]) -> None:
    for name, layer in layers.items():
        if layer.nnz and not 1 / MAX_WEIGHT <= (weight := layer.data.max()) <= MAX_WEIGHT:
            raise InputError(
                f"the largest weight in the layer {name} is {weight:g}, outside the limits of "
                f"{1 / MAX_WEIGHT:g} and {MAX_WEIGHT:g}; scale all weights alike, which leaves the "
                "verdict as it is"
            )


def _after(read: Callable[[], Multiplex], step: Callable[[Multiplex], Multiplex]) -> Multiplex:
    return step(read())
