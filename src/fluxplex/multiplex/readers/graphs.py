"""A graph whose nodes and edges carry attributes, as GraphML, GEXF, GML and JSON hold it."""

from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.readers import roles as roles_of
from fluxplex.multiplex.readers.header import named_roles
from fluxplex.multiplex.readers.listing import Labels, Listing, Weights, distinct, namesakes
from fluxplex.multiplex.readers.options import Request
from fluxplex.report.wording import counted, some

Attributes = dict[str, str]

_NAMES = ("name", "label", "Name", "Label")
_KEYS = ("key", "networkx_key", "id")  # where networkx writes the keys of a MultiGraph's edges


@dataclass
class Graph:
    """Nodes and edges under the file's own ids.

    Attributes:
        directions: For each edge, as in a `Listing`.
        groups: The ids of nodes that hold other nodes.
    """

    nodes: dict[str, Attributes] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    directions: list[int] = field(default_factory=list)
    edges: list[Attributes] = field(default_factory=list)
    groups: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def add_edge(self, source: str, target: str, direction: int, values: Attributes) -> None:
        self.sources.append(source)
        self.targets.append(target)
        self.directions.append(direction)
        self.edges.append(values)


def graph_listing(path: Path, graph: Graph, request: Request) -> Listing:
    """Find the nodes' names, and the edges' weights and layers, among the attributes."""
    source, target = Labels.of(graph.sources).tidied(), Labels.of(graph.targets).tidied()
    _drop_groups(graph, {*source.names, *target.names})
    if not (graph.nodes or graph.edges):
        raise InputError(f"{path}: there are no nodes")
    key, labels = _node_labels(graph)
    names = distinct(labels)
    source, target = source.renamed(names), target.renamed(names)
    listing = Listing(
        lambda row: f"{path}, edge {row + 1} ({source.at(row)} to {target.at(row)})",
        source,
        target,
        nodes={name: name for name in names.values()},
        notes=[f"{counted(len(graph.edges), 'edge')}, with nodes known by {key}", *graph.notes],
        direction=np.array(graph.directions, np.int8),
        namesakes=namesakes(labels),
    )
    try:
        target_layer = _take_attributes(listing, graph.edges, request)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if target_layer and listing.layer:
        listing.drop_couplings(target_layer)
    return listing


def _drop_groups(graph: Graph, linked: set[str]) -> None:
    if unlinked := graph.groups - linked:
        graph.nodes = {own: node for own, node in graph.nodes.items() if own not in unlinked}
        graph.notes.append(f"groups, which hold nodes and are none: {some(sorted(unlinked))}")
    if kept := graph.groups & linked:
        graph.notes.append(f"groups that count as nodes, as edges end there: {some(sorted(kept))}")


def _node_labels(graph: Graph) -> tuple[str, dict[str, str]]:
    """The attribute that tells most nodes apart, and each node's value of it, or else its id.

    One whose values are few, as a ``label`` of 0 or 1, holds classes rather than names.
    """
    counts = {key: len({x.get(key) for x in graph.nodes.values()} - {None, ""}) for key in _NAMES}
    key = max(counts, key=counts.__getitem__)
    if counts[key] <= len(graph.nodes) / 2:
        return "id", {own: own for own in graph.nodes}
    return key, {own: node.get(key) or own for own, node in graph.nodes.items()}


def _take_attributes(listing: Listing, edges: list[Attributes], request: Request) -> Labels | None:
    """Give `listing` its weights and layers. Returns each target's layer, if edges name one."""
    keys = list(dict.fromkeys(chain.from_iterable(edges)))
    cells = {key: list(map(dict.get, edges, repeat(key), repeat(""))) for key in keys}
    wanted = request.layer_column and _find(request.layer_column, keys)
    roles = named_roles([key for key in keys if key != wanted])
    spare = {x: Labels.of(cells[x]) for x in keys if x != roles.get("weight")}
    own_keys = [key for key in _KEYS if key in spare and key != wanted]
    unused = {key: spare.pop(key) for key in own_keys if not _are_names(listing, spare[key])}
    spare = {key: labels.tidied() for key, labels in spare.items()}
    if kind := roles_of.direction_among(spare, spare).get("direction"):
        listing.direction = roles_of.directions(kind, spare.pop(kind))
    if "weight" not in roles:
        roles |= roles_of.count_among(spare, [key for key in spare if key != wanted])
    if weight := roles.get("weight"):
        spare.pop(weight, None)
        absent = ", and 1 where absent" * ("" in cells[weight])
        listing.weight = Weights.of([x or "1" for x in cells[weight]] if absent else cells[weight])
        listing.notes.append(f"weights from {weight!r}{absent}")
    layer = wanted or roles.get("layer")
    if not (layer or request.is_one_layer):
        layer = roles_of.layer_among(_without_twins(spare)).get("layer")
    if layer:
        listing.layer = spare.pop(layer)
        listing.notes.append(f"layers from {layer!r}")
    else:
        listing.layer_hint = roles_of.layer_hint(spare | unused)
    target_layer = spare.pop(roles["target_layer"]) if "target_layer" in roles else None
    if spare:
        listing.notes.append(f"edge attributes ignored: {some(spare)}")
    return target_layer


def _find(wanted: str, keys: list[str]) -> str:
    for key in (wanted, *keys):
        if key in keys and key.casefold() == wanted.casefold():
            return key
    raise InputError(f"edges have no attribute {wanted!r}; they have: {some(keys) or 'none'}")


def _are_names(listing: Listing, keys: Labels) -> bool:
    """Whether edges' keys were chosen. Ids never repeat, and networkx counts a pair's from 0."""
    if len(keys.names) > len(keys.codes) * 0.7:
        return False
    if not all(name.isdecimal() for name in keys.names):
        return True
    if max(map(len, keys.names)) > 9:
        return True
    pairs = listing.source.codes.astype(np.int64) * len(listing.target.names) + listing.target.codes
    _, pair_of, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    return bool((np.array(keys.names, int)[keys.codes] >= counts[pair_of]).any())


def _without_twins(spare: dict[str, Labels]) -> dict[str, Labels]:
    """Without the keys, where an attribute sorts the edges in just the same way."""
    others = [labels.codes for key, labels in spare.items() if key not in _KEYS]
    return {
        key: labels
        for key, labels in spare.items()
        if key not in _KEYS or not any(np.array_equal(labels.codes, x) for x in others)
    }
