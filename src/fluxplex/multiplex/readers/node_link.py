"""Read node-link JSON, as networkx, d3, Cytoscape and graphology write it.

networkx's reader takes d3's positions for ids, which matches the wrong nodes across files.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import ARC, BOTH_WAYS, UNSAID
from fluxplex.multiplex.readers.graphs import Attributes, Graph, graph_listing
from fluxplex.multiplex.readers.header import named_roles
from fluxplex.multiplex.readers.listing import Listing, tidy
from fluxplex.multiplex.readers.options import Request
from fluxplex.report.wording import some
from fluxplex.tables.text import read_text, reading

Record = dict[str, Any]

_NESTS = ("data", "attributes", "metadata", "properties")  # where a dialect keeps attributes


def read_node_link(path: Path, request: Request) -> Iterator[Listing]:
    """One graph, or a graph a layer in a list or under the layers' names."""
    text = read_text(path, request.encoding)
    with reading(path, ValueError, RecursionError):
        try:
            document = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            document = [json.loads(line) for line in text.splitlines() if line.strip()]
    if not (graphs := _graphs(document)):
        keys = f" (its keys are {some(document)})" if isinstance(document, dict) else ""
        raise InputError(f"{path}: this is JSON, but holds no list of links or edges{keys}")
    request = replace(request, other_files=request.other_files + len(graphs) - 1)
    for name, record in graphs.items():
        listing = graph_listing(path, _graph(path, record), request)
        listing.name = name
        yield listing


def _graphs(document: Any, depth: int = 0) -> dict[str, Record]:
    if isinstance(document, list):
        if document and isinstance(document[0], dict) and _end_keys(_flat(document[0])):
            return {"": {"edges": document}}
        document = {str(place): item for place, item in enumerate(document[:1001], 1)}
    if not isinstance(document, dict) or depth > 2:
        return {}
    if any(isinstance(document.get(key), list) for key in ("links", "edges", "adjacency")):
        return {"": document}
    found = ((key, _graphs(item, depth + 1)) for key, item in document.items())
    shared = {key: document[key] for key in ("directed", "nodes") if key in document}
    return {inner or key: shared | x for key, graphs in found for inner, x in graphs.items()}


def _graph(path: Path, record: Record) -> Graph:
    listed = record.get("nodes") or []
    if isinstance(listed, dict):
        listed = [{**_flat(node), "id": own} for own, node in listed.items()]
    nodes = [_flat(node) for node in listed] if isinstance(listed, list) else []
    links = [_flat(link) for link in _links(record, nodes)]
    keys = _end_keys(links[0]) if links else ("source", "target")
    for place, link in enumerate(links, 1):
        if not keys or link.get(keys[0]) is None or link.get(keys[1]) is None:
            raise InputError(f"{path}, link {place}: has no source and target: {some(link)}")
    assert keys
    ends = [[link.pop(key) for link in links] for key in keys]
    sources, targets = ([_text(_own_id(end)) for end in column] for column in ends)
    ids = _ids(path, nodes, {*sources, *targets}, all(type(x) is int for x in ends[0]))

    graph = Graph(sources=sources, targets=targets)
    for own, node in zip(ids, nodes, strict=True):
        graph.nodes[own] = {key: _text(node[key]) for key in ("name", "label") if key in node}
        if "id" in node and _text(node["id"]) != own:  # the links went by position
            graph.nodes[own].setdefault("name", _text(node["id"]))
    default = _direction(record, UNSAID)
    graph.directions = [_direction(link, default) for link in links]
    graph.edges = list(map(_attributes, links))
    return graph


def _links(record: Record, nodes: list[Record]) -> list[Any]:
    for key in ("links", "edges"):
        if isinstance(record.get(key), list):
            return record[key]
    return [  # networkx's adjacency_data
        {"source": node.get("id"), "target": (link := _flat(item)).pop("id", None), **link}
        for node, items in zip(nodes, record["adjacency"], strict=False)
        for item in (items if isinstance(items, list) else [])
    ]


def _flat(item: Any) -> Record:
    """A node or a link as one dictionary."""
    if isinstance(item, list):
        return dict(zip(("source", "target", "weight"), item, strict=False))
    if not isinstance(item, dict):
        return {"id": item}
    for key in _NESTS:
        if isinstance(item.get(key), dict):
            item = {**item[key], **{other: item[other] for other in item if other != key}}
    return item


def _end_keys(link: Record) -> tuple[str, str] | None:
    roles = named_roles(list(link)[:200])
    return (roles["source"], roles["target"]) if {"source", "target"} <= roles.keys() else None


def _own_id(end: Any) -> Any:
    """After a simulation, d3 has put the nodes themselves into the links."""
    return end.get("id", end.get("index")) if isinstance(end, dict) else end


def _ids(path: Path, nodes: list[Record], ends: set[str], are_numbers: bool) -> list[str]:
    """What the links call each node: by an id or a name, or else by its position."""
    options = [
        [_text(node[key]) for node in nodes]
        for key in ("id", "key", "name", "label")
        if all(key in node for node in nodes)
    ]
    options = [ids for ids in options if len(set(ids)) == len(ids)]
    positions = [str(place) for place in range(len(nodes))]
    for ids in (*options[:1], *[positions] * are_numbers, *options[1:], positions):
        if ends <= set(ids):
            return ids
    if options and (not nodes or ends & set(options[0])):
        return options[0]
    strangers = sorted(ends - set(positions))
    raise InputError(f"{path}: links end at {some(strangers)}, which no node is called")


def _direction(record: Record, default: int) -> int:
    options = record.get("options")  # graphology's
    said = {"directed": True, "undirected": False}.get(
        str(options.get("type")) if isinstance(options, dict) else "", record.get("directed")
    )
    if record.get("undirected") is True or said is False:
        return BOTH_WAYS
    return ARC if said is True else default


def _attributes(link: Record) -> Attributes:
    skipped = ("directed", "undirected", "index")
    return {key: _text(value) for key, value in link.items() if key not in skipped}


def _text(value: Any) -> str:
    if isinstance(value, str):
        return tidy(value)
    return "" if value is None else str(value).removesuffix(".0")
