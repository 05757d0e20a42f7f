"""Read GraphML, GML and the other graph formats that igraph knows."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from fluxplex.errors import InputError
from fluxplex.io.networks import roles as roles_of
from fluxplex.io.networks.listing import Labels, Listing, Weights, tidy
from fluxplex.io.text import reading, suffix_of
from fluxplex.multiplex.wording import some

# No pickle: loading one runs whatever code it holds.
FORMATS = {
    ".adj": "adjacency",
    ".adjacency": "adjacency",
    ".dimacs": "dimacs",
    ".dl": "dl",
    ".gml": "gml",
    ".graphdb": "graphdb",
    ".graphml": "graphml",
    ".graphmlz": "graphmlz",
    ".lgl": "lgl",
    ".xml": "graphml",
}


def read_graph(path: Path, layer_column: str | None, is_one_layer: bool) -> Listing:
    """Read a graph whose edges may carry a weight and a layer."""
    graph = _load(path)
    key, names = _node_names(graph)
    if key != "name" and "name" in graph.vs.attributes() and is_one_layer:
        raise InputError(
            f"{path}: nodes are matched across files by name, but some have none or share one"
        )
    source, target = np.array(graph.get_edgelist(), int).reshape(-1, 2).T
    listing = Listing(
        lambda row: f"{path}, edge {row + 1} ({names[source[row]]} to {names[target[row]]})",
        Labels(names, source),
        Labels(names, target),
        nodes={name: name for name in names},
        notes=[f"{len(source):,} edges, nodes known by {key}"],
    )

    attributes = [name for name in graph.es.attributes() if name != "id"]
    roles = roles_of.named_roles([name for name in attributes if name != layer_column])
    if weight := roles.get("weight"):
        cells = [_text(value) for value in graph.es[weight]]
        listing.weight = Weights.of([cell or "1" for cell in cells])
        listing.notes.append(f"weights from {weight!r}" + ", and 1 where absent" * ("" in cells))
    spare = {x: Labels.of(map(_text, graph.es[x])) for x in attributes if x != weight}
    if layer := _layer_attribute(path, spare, layer_column or roles.get("layer"), is_one_layer):
        listing.layer = spare.pop(layer)
        listing.notes.append(f"layers from {layer!r}")
    if spare:
        listing.notes.append(f"edge attributes ignored: {some(spare)}")
    return listing


def _load(path: Path) -> Any:
    import igraph

    kind = FORMATS[suffix_of(path)]
    if kind == "graphml" and path.suffix.lower() == ".gz":
        kind = "graphmlz"
    options = {"attribute": "weight"} if kind == "adjacency" else {}
    with reading(path, igraph.InternalError, ValueError), warnings.catch_warnings(action="ignore"):
        return igraph.Graph.Read(str(path), kind, **options)


def _text(value: object) -> str:
    """igraph holds every number as a float, and an absent one as NaN."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else tidy(str(value))


def _node_names(graph: Any) -> tuple[str, list[str]]:
    """The first attribute that tells all nodes apart, and its values."""
    for key in ("name", "label", "id"):
        if key in graph.vs.attributes():
            names = [_text(value) for value in graph.vs[key]]
            if len(set(names) - {""}) == len(names):
                return key, names
    return "position", [str(place) for place in range(graph.vcount())]


def _layer_attribute(
    path: Path, spare: dict[str, Labels], wanted: str | None, is_one_layer: bool
) -> str | None:
    if wanted:
        for name in spare:
            if name.casefold() == wanted.casefold():
                return name
        raise InputError(
            f"{path}: edges have no attribute {wanted!r}; they have: {some(spare) or 'none'}"
        )
    try:
        return None if is_one_layer else roles_of.layer_among(spare)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
