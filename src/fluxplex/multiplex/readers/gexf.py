"""Read GEXF, Gephi's own format. networkx's reader refuses mixed directions and drops ``kind``."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import ARC, BOTH_WAYS, UNSAID
from fluxplex.multiplex.readers.graphs import Attributes, Graph, graph_listing
from fluxplex.multiplex.readers.header import named_roles
from fluxplex.multiplex.readers.listing import Listing, tidy
from fluxplex.multiplex.readers.options import Request
from fluxplex.multiplex.readers.xml_file import elements

_TYPES = {"directed": ARC, "undirected": BOTH_WAYS, "mutual": BOTH_WAYS}


def read_gexf(path: Path, request: Request) -> Iterator[Listing]:
    graph = Graph()
    titles: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    for tag, element in elements(path, request.encoding):
        if tag == "edge":
            values = defaults[tag] | element.attrib | _values(path, element, titles[tag])
            source, target = element.get("source", ""), element.get("target", "")
            direction = _TYPES.get(element.get("type", "").lower(), UNSAID)
            for key in ("source", "target", "type"):
                if values.get(key) == element.get(key):
                    values.pop(key, None)
            graph.add_edge(source, target, direction, values)
            element.clear()
        elif tag == "node":
            own = tidy(element.get("id", ""))
            values = _values(path, element, titles[tag]) | element.attrib
            graph.nodes[own] = {key: tidy(value) for key, value in values.items()}
            if element.find("{*}nodes/{*}node") is not None:
                graph.groups.add(own)
            if parent := element.get("pid"):
                graph.groups.add(tidy(parent))
            element.clear()
        elif tag == "attributes" and (kind := element.get("class", "node")) in titles:
            for attribute in element:
                own = attribute.get("id", "")
                title = titles[kind][own] = attribute.get("title") or own
                if default := attribute.findtext("{*}default"):
                    defaults[kind][title] = tidy(default)
        elif tag == "graph":
            usual = _TYPES.get(element.get("defaultedgetype", "").lower(), UNSAID)
            graph.directions = [direction or usual for direction in graph.directions]
            if element.get("mode") == "dynamic":
                graph.notes.append("the graph is dynamic, and the edges of all times count")
    yield graph_listing(path, graph, request)


def _values(path: Path, element: Element, titles: dict[str, str]) -> Attributes:
    """The values of the declared attributes, by title."""
    values: Attributes = {}
    for item in element.iterfind("{*}attvalues/{*}attvalue") if len(element) else ():
        own = item.get("for") or item.get("id", "")
        title, value = titles.get(own, own), item.get("value", "")
        if values.setdefault(title, value) != value and "source" in element.attrib:
            for role in named_roles([title]).keys() & {"weight", "layer"}:
                raise InputError(
                    f"{path}: the {role} of the edge from {element.get('source')} to "
                    f"{element.get('target')} changes over time; save each time as a layer"
                )
    return values
