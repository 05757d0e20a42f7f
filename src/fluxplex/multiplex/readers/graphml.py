"""Read GraphML, as networkx, igraph, Gephi, yEd and multinet write it.

igraph refuses what networkx writes for weights like 2 and 0.5 together. networkx refuses mixed
directions, applies no defaults and takes a group for a node.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import ARC, BOTH_WAYS, UNSAID
from fluxplex.multiplex.network import MAX_LAYERS
from fluxplex.multiplex.readers.graphs import Attributes, Graph, graph_listing
from fluxplex.multiplex.readers.listing import Listing, tidy
from fluxplex.multiplex.readers.options import Request
from fluxplex.multiplex.readers.xml_file import elements

_DEFAULTS = {"directed": ARC, "undirected": BOTH_WAYS}
_OWN = {"true": ARC, "1": ARC, "false": BOTH_WAYS, "0": BOTH_WAYS}


def read_graphml(path: Path, request: Request) -> Iterator[Listing]:
    """A listing for each graph in the file."""
    graphs = _graphs(path, request.encoding)
    if not graphs:
        raise InputError(f"{path}: there is no graph")
    request = replace(request, other_files=request.other_files + len(graphs) - 1)
    for place, (name, graph) in enumerate(graphs, 1):
        _untangle_multinet(graph)
        listing = graph_listing(path, graph, request)
        listing.name = name or str(place)
        yield listing


def _graphs(path: Path, encoding: str | None) -> list[tuple[str, Graph]]:
    """The outermost graphs and their ids. A graph inside a node is part of the one around it."""
    whole = Graph()  # all graphs' edges, laid end to end
    nodes: list[tuple[str, Attributes]] = []
    keys: dict[str | None, str] = {}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    waiting: list[int] = []  # the edges whose graph, which holds their default, has not ended
    ends: dict[Element, tuple[int, int]] = {}  # how many nodes and edges each graph's end has seen
    is_drawing, element = False, Element("graphml")
    for tag, element in elements(path, encoding):
        if tag == "edge":
            get = element.attrib.get
            values = {"id": own} if (own := get("id")) else {}
            for data in element:
                if name := keys.get(data.get("key")):
                    values[name] = data.text or ""
            pair = get("source", ""), get("target", "")
            direction = _OWN.get(get("directed", ""), UNSAID)
            if is_drawing:
                pair, direction = _as_drawn(element, pair, direction)
                values |= _drawn_label(element, "EdgeLabel")
            waiting.append(len(whole.edges))
            values = defaults[tag] | values if defaults[tag] else values
            whole.add_edge(pair[0], pair[1], direction, values)
            element.clear()
        elif tag == "node":
            values = {
                keys[key]: tidy(x.text or "") for x in element if (key := x.get("key")) in keys
            }
            if is_drawing:
                values |= _drawn_label(element, "NodeLabel")
            nodes.append((own := tidy(element.get("id", "")), defaults[tag] | values))
            if ends and any(child in ends for child in element):
                whole.groups.add(own)
            element.clear()
        elif tag == "graph":
            default = _DEFAULTS.get(element.get("edgedefault", "").lower(), UNSAID)
            for _ in element.findall(element.tag.removesuffix("graph") + "edge"):
                row = waiting.pop()
                whole.directions[row] = whole.directions[row] or default
            ends[element] = len(nodes), len(whole.edges)
        elif tag == "key" and element.get("yfiles.type"):
            is_drawing = True
        elif tag == "key":
            name = keys[element.get("id", "")] = element.get("attr.name") or element.get("id", "")
            if value := tidy(element.findtext("{*}default") or ""):
                for kind in defaults:
                    if element.get("for", "all") in (kind, "all"):
                        defaults[kind][name] = value
        elif tag == "hyperedge":
            raise InputError(
                f"{path}: holds a hyperedge, but diffusion runs along links between two nodes; "
                "write those links in its place"
            )
    outermost = [child for child in element if child in ends]  # the root ends last
    graphs = []
    for graph, (start, stop) in zip(
        outermost, pairwise([(0, 0), *(ends[x] for x in outermost)]), strict=True
    ):
        rows = slice(start[1], stop[1])
        part = Graph(dict(nodes[start[0] : stop[0]]), whole.sources[rows], whole.targets[rows])
        part.directions, part.edges = whole.directions[rows], whole.edges[rows]
        part.groups = whole.groups & part.nodes.keys()
        graphs.append((graph.get("id", ""), part))
    return graphs


def _drawn_label(element: Element, tag: str) -> Attributes:
    """yEd keeps names in the drawing; its ids are only positions."""
    texts = (tidy(label.text or "") for label in element.iterfind(f"{{*}}data//{{*}}{tag}"))
    text = next(filter(None, texts), None)
    return {"label": " ".join(text.split())} if text else {}


def _as_drawn(edge: Element, ends: tuple[str, str], direction: int) -> tuple[tuple[str, str], int]:
    """yEd calls every graph directed. What its user meant shows in the arrowheads."""
    if (arrows := edge.find(".//{*}Arrows")) is None:
        return ends, direction
    back, forth = (arrows.get(end, "none") != "none" for end in ("source", "target"))
    if back == forth:
        return ends, BOTH_WAYS
    return (ends[1], ends[0]) if back else ends, ARC


def _untangle_multinet(graph: Graph) -> None:
    """multinet's ``e_type`` is ``A`` or ``A-A`` in a layer, and ``A-B`` between two.

    It calls each layer's weight ``A-A: weight``. Unless actors are merged, a node is ``name:A``.
    """
    if not graph.edges or not all("e_type" in edge for edge in graph.edges):
        return
    layers = {key for node in graph.nodes.values() for key in node if node[key] == "T"}
    if not layers and all(":" in own for own in graph.nodes):
        for node in graph.nodes.values():
            node["name"], _, layer = node.get("name", "").rpartition(":")
            layers.add(layer)
        names = {own: node["name"] for own, node in graph.nodes.items()}
        graph.sources, graph.targets = (
            [names.get(own, own) for own in ends] for ends in (graph.sources, graph.targets)
        )
        graph.nodes = {name: {"name": name} for name in names.values()}
    if len(layers) > MAX_LAYERS:
        return
    pairs = {f"{a}-{b}": (a, b) for a in layers for b in layers} | {a: (a, a) for a in layers}
    if not all(edge["e_type"] in pairs for edge in graph.edges):
        return
    for edge in graph.edges:
        a, b = pairs[edge.pop("e_type")]
        for key in [key for key in edge if key.startswith(f"{a}-{b}: ")]:
            if (value := edge.pop(key)) != "NA":
                edge[key.removeprefix(f"{a}-{b}: ").lower()] = value
        edge |= {"layer": a, "target_layer": b}
    if ARC in graph.directions:
        graph.notes.append("multinet calls all layers directed if one is; its .mpx tells which")
