"""Read Pajek files. Each relation (``*Arcs :2 "name"``) or network of a project is a layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.multiplex.network import MAX_REPLICAS
from fluxplex.multiplex.readers.listing import Labels, Listing, Weights, tidy
from fluxplex.tables.numbers import is_number
from fluxplex.tables.text import read_text

_HEADING = re.compile(r"\*(\w+)\s*(?::\s*(\d+))?\s*(.*)")
_TOKEN = re.compile(r'"([^"]*)"|(\S+)')
_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_DATA_ON_NODES = ("partition", "vector", "permutation", "cluster", "hierarchy")


@dataclass
class _Block:
    """A ``*Heading :relation title`` and the rows below it."""

    line: int
    kind: str
    relation: str
    title: str
    rows: list[tuple[int, list[str]]] = field(default_factory=list)


def read_pajek(path: Path) -> Listing:
    blocks = list(_blocks(path))
    is_project = sum(block.kind == "network" for block in blocks) > 1
    nodes: dict[str, str] = {}
    layers: dict[str, str] = {}
    names: list[str] = []
    network, links = "", []
    for block in blocks:
        if block.kind == "network":
            network = f"{block.title or block.line} " if is_project else ""
        elif block.kind == "vertices":
            names = _vertices(path, block)
            nodes |= {name: name for name in names}
        else:
            if block.relation and block.title:
                layers[network + block.relation] = block.title
            for line, relation, *ends, weight in _links(path, block, len(names)):
                if not all(end.isdecimal() and 0 < int(end) <= len(names) for end in ends):
                    raise InputError(
                        f"{path}, line {line}: {' '.join(ends)!r} are not two of the "
                        f"{len(names)} vertices"
                    )
                source, target = (names[int(end) - 1] for end in ends)
                links.append((line, (network + relation).strip(), source, target, weight))
    if not links:
        raise InputError(f"{path}: there are no edges")
    lines, layer, sources, targets, weights = zip(*links, strict=True)
    return Listing(
        lambda row: f"{path}, line {lines[row]}",
        Labels.of(sources),
        Labels.of(targets),
        Weights.of(list(weights)),
        Labels.of(layer) if len(set(layer)) > 1 else None,
        nodes,
        layers if len(set(layer)) > 1 else {},
        [f"Pajek, {len(links):,} edges"],
    )


def _blocks(path: Path) -> Iterator[_Block]:
    """The blocks that describe networks. A partition's or a vector's are passed over."""
    blocks: list[_Block] = []
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if heading := _HEADING.match(line):
            title = heading[3].strip('" ')
            blocks.append(_Block(number, heading[1].lower(), heading[2] or "", title))
        elif line and line[0] not in "%#" and blocks:
            blocks[-1].rows.append((number, [a or b for a, b in _TOKEN.findall(line)]))
    in_network = True
    for block in blocks:
        in_network = block.kind == "network" or (in_network and block.kind not in _DATA_ON_NODES)
        if in_network and block.kind not in ("network", "vertices", *_LINKS):
            raise InputError(f"{path}, line {block.line}: cannot read Pajek's *{block.kind}")
        if in_network:
            yield block


def _vertices(path: Path, block: _Block) -> list[str]:
    count = block.title.partition(" ")[0]
    if not count.isdecimal() or int(count) > MAX_REPLICAS / 2:
        raise InputError(f"{path}, line {block.line}: {count!r} is no usable number of vertices")
    labels = {row[0]: tidy(row[1]) for _, row in block.rows if len(row) > 1}
    names = [labels.get(str(number)) or str(number) for number in range(1, int(count) + 1)]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({number})" for number, name in enumerate(names, 1)]


def _links(path: Path, block: _Block, size: int) -> Iterator[tuple[int, str, str, str, str]]:
    """Each link's line, relation, two ends and weight."""
    if block.kind == "matrix":
        cells = [(line, cell) for line, row in block.rows for cell in row]
        if len(cells) != size**2:
            raise InputError(f"{path}, line {block.line}: the matrix is not {size} x {size}")
        for place, (line, cell) in enumerate(cells):
            if cell.strip("0."):
                yield line, block.relation, str(place // size + 1), str(place % size + 1), cell
        return
    for line, row in block.rows:
        relation = block.relation
        if row[0].endswith(":") and len(row) > 1:
            relation, row = row[0][:-1], row[1:]
        if block.kind.endswith("list"):
            yield from ((line, relation, row[0], target, "1") for target in row[1:])
        else:
            # Drawing options come in pairs, as in ``c Blue``, so an odd word out is the weight.
            has_weight = len(row) > 2 and (is_number(row[2]) or len(row) % 2 == 1)
            yield line, relation, row[0], "".join(row[1:2]), row[2] if has_weight else "1"
