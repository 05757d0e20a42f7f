"""Read Pajek files. Each relation (``*Arcs :2 "name"``) or network of a project is a layer.

The readers of igraph and networkx merge a file's relations, or keep only the first.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import ARC, BOTH_WAYS
from fluxplex.multiplex.readers import infomap
from fluxplex.multiplex.readers.blocks import Block, read_blocks
from fluxplex.multiplex.readers.limits import check_declared, whole_number
from fluxplex.multiplex.readers.listing import Labels, Listing, Weights, distinct, namesakes
from fluxplex.multiplex.readers.options import Request
from fluxplex.tables.numbers import is_number

_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_DATA_ON_NODES = ("partition", "vector", "permutation", "cluster", "hierarchy")

Link = tuple[int, str, str, str, int]  # line, source, target, weight, direction


@dataclass
class _Network:
    """`first_mode` is the number of vertices of the first kind, if there are two kinds."""

    title: str
    vertices: Block
    size: int
    first_mode: int
    relations: dict[str, list[Link]] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)


def read_pajek(path: Path, request: Request) -> Iterator[Listing]:
    """A listing for each relation of each network."""
    blocks = read_blocks(path, request.encoding)
    if any(block.kind in (*infomap.PLACES, "states") for block in blocks):
        yield infomap.read_infomap(path, blocks, request)
        return
    networks = _networks(path, blocks)
    if not (count := sum(len(network.relations) for network in networks)):
        raise InputError(f"{path}: there are no edges")
    largest = max(networks, key=lambda network: network.size)
    check_declared(f"{path}, line {largest.vertices.line}", largest.size, count, request)
    for place, network in enumerate(networks, 1):
        given = network.vertices.labels()
        labels = {own: given.get(own, own) for own in map(str, range(1, network.size + 1))}
        names, shared = (distinct(labels), namesakes(labels)) if given else (labels, {})
        nodes = {name: name for name in names.values()} if given else labels
        for relation, links in network.relations.items():
            listing = _listing(path, links, names)
            listing.nodes, listing.namesakes = nodes, shared
            listing.name = network.titles.get(relation, "")
            if len(networks) > 1:
                own = (listing.name or relation) * (len(network.relations) > 1)
                listing.name = f"{network.title or place} {own}".strip()
            else:
                listing.key = relation
            yield listing


def _networks(path: Path, blocks: list[Block]) -> list[_Network]:
    """A partition's or a vector's blocks are passed over."""
    networks: list[_Network] = []
    unnamed: Counter[str] = Counter()
    title, in_network = "", True
    for block in blocks:
        place = f"{path}, line {block.line}"
        if block.kind == "network" or block.kind in _DATA_ON_NODES:
            title, in_network = block.title, block.kind == "network"
        elif not in_network:
            continue
        elif block.kind == "vertices":
            size, first_mode, *_ = map(whole_number, [*block.title.split(), "", ""])
            if size is None:
                raise InputError(f"{place}: {block.title[:40]!r} is no number of vertices")
            networks.append(_Network(title, block, size, first_mode or 0))
            unnamed.clear()
        elif block.kind not in _LINKS:
            raise InputError(f"{place}: cannot read Pajek's *{block.kind}")
        elif not networks:
            raise InputError(f"{place}: *{block.kind} comes before any *Vertices")
        else:
            # Without a number or a title, *Arcs and *Edges are one relation until one comes again.
            title_of_block = "" if block.title.isdecimal() else block.title  # a count of links
            relation = block.relation or title_of_block
            if not relation:
                unnamed[block.kind] += 1
                relation = f"unnamed {unnamed[block.kind]}"
            if title_of_block:
                networks[-1].titles[relation] = title_of_block
            _add_links(path, block, relation, networks[-1])
    return networks


def _add_links(path: Path, block: Block, default: str, network: _Network) -> None:
    if block.kind == "matrix":
        if links := _matrix_links(path, block, network):
            network.relations.setdefault(default, []).extend(links)
        return
    is_list = block.kind.endswith("list")
    direction = ARC if block.kind.startswith("arcs") else BOTH_WAYS
    for line, row in block.rows:
        relation = default
        if row[0].endswith(":") and len(row) > 1:
            relation, row = row[0][:-1], row[1:]
        links = network.relations.setdefault(relation, [])
        if is_list:
            links += [(line, row[0], target, "1", direction) for target in row[1:]]
        else:
            # Drawing options come in pairs, as in ``c Blue``, so an odd word out is the weight.
            has_weight = len(row) > 2 and (len(row) % 2 == 1 or is_number(row[2]))
            links.append(
                (line, row[0], "".join(row[1:2]), row[2] if has_weight else "1", direction)
            )


def _matrix_links(path: Path, block: Block, network: _Network) -> list[Link]:
    """A two-mode matrix has a row for each vertex of the first kind, and columns for the rest."""
    cells = [(line, cell) for line, row in block.rows for cell in row]
    skip = network.first_mode if len(cells) != network.size**2 else 0
    height, width = skip or network.size, network.size - skip
    if len(cells) != height * width:
        raise InputError(f"{path}, line {block.line}: the matrix is not {height} x {width}")
    filled = {divmod(at, width): cell for at, cell in enumerate(cells) if cell[1].strip("0.")}
    is_mutual = not skip and all(
        filled.get((j, i), "  ")[1] == x for (i, j), (_, x) in filled.items()
    )
    return [
        (line, str(i + 1), str(skip + j + 1), cell, BOTH_WAYS if skip or is_mutual else ARC)
        for (i, j), (line, cell) in filled.items()
        if i <= j or not is_mutual
    ]


def _listing(path: Path, links: list[Link], names: dict[str, str]) -> Listing:
    lines, sources, targets, weights, directions = zip(*links, strict=True) if links else [()] * 5
    source, target = Labels.of(sources), Labels.of(targets)
    if any(own not in names for own in (*source.names, *target.names)):
        line, *ends = next(x[:3] for x in links if x[1] not in names or x[2] not in names)
        raise InputError(
            f"{path}, line {line}: {' '.join(map(str, ends))!r} are not two of the "
            f"{len(names)} vertices"
        )
    return Listing(
        lambda row: f"{path}, line {lines[row]}",
        source.renamed(names),
        target.renamed(names),
        Weights.of(list(weights)),
        notes=["Pajek"],
        direction=np.array(directions, np.int8),
    )
