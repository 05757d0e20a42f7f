"""Read multinet's ``.mpx`` format: ``#SECTION`` blocks of comma-separated rows."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import ARC, BOTH_WAYS, UNSAID
from fluxplex.multiplex.readers.listing import Labels, Listing, Weights, tidy
from fluxplex.multiplex.readers.options import Request
from fluxplex.tables.text import read_text, reading

_SECTION = re.compile(
    r"(?i)#\s*(version|type|layers|actors|nodes|vertices|edges|\w+ attributes)\b"
    r"[\s,]*([\w.]*)[\s,]*"
)

_DIRECTIONS = {"DIRECTED": ARC, "UNDIRECTED": BOTH_WAYS}

Rows = list[tuple[int, list[str]]]


def read_multinet(path: Path, request: Request) -> Iterator[Listing]:
    """Read ``actor,actor,layer`` edges, or ``actor,layer,actor,layer`` for ``#TYPE multilayer``.

    A further field is a weight only if ``#EDGE ATTRIBUTES`` calls it so.
    """
    sections = _sections(path, request.encoding)
    is_multilayer = any(row[0].lower() == "multilayer" for _, row in sections["type"])
    places = (0, 2, 1, 3) if is_multilayer else (0, 1, 2)  # source, target, layer(s)
    edges = sections["edges"]
    if not edges:
        raise InputError(f"{path}: there are no edges")
    directions = _directions(sections["layers"])
    for line, row in edges:
        # multinet writes a name with a comma unquoted, which pushes the layer to the right.
        if len(row) < len(places) or (
            row[places[-1]] not in directions and directions.keys() & row[len(places) :]
        ):
            shape = "actor,layer,actor,layer" if is_multilayer else "actor,actor,layer"
            raise InputError(f"{path}, line {line}: expected {shape}, found {','.join(row)!r}")

    source, target, layer, *other = (Labels.of(row[i] for _, row in edges) for i in places)
    listing = Listing(lambda row: f"{path}, line {edges[row][0]}", source, target, layer=layer)
    actors = sections["actors"] + sections["nodes"] + sections["vertices"]
    listing.nodes = {row[0]: row[0] for _, row in actors}
    listing.layers = {name: name for name in directions}
    listing.notes.append(f"multinet, {len(edges):,} edges")
    own = [directions.get(name, UNSAID) for name in layer.names]
    listing.direction = np.array(own, np.int8)[layer.codes]

    fields = {name: _weight_field(sections["edge attributes"], name) for name in layer.names}
    if any(field is not None for field in fields.values()):
        values = [(fields[row[places[2]]], row[len(places) :]) for _, row in edges]
        cells = ["1" if at is None else "".join(rest[at : at + 1]) for at, rest in values]
        listing.weight = Weights.of(["1" if cell == "NA" else cell for cell in cells])
        if unset := cells.count("NA"):
            listing.notes.append(f"weights that were never set (NA) count as 1: {unset:,}")
    elif any(any(row[len(places) :]) for _, row in edges):
        listing.notes.append("edge attributes ignored: #EDGE ATTRIBUTES calls none 'weight'")
    if other:
        listing.drop_couplings(other[0])
    yield listing


def _directions(layers: Rows) -> dict[str, int]:
    """From ``name,DIRECTED`` or ``name,name,DIRECTED``. Rows for two layers are about couplings."""
    directions: dict[str, int] = {}
    for _, (name, *rest) in layers:
        directions.setdefault(name, UNSAID)
        for word in rest[1:2] if rest[:1] == [name] else rest[:1]:
            directions[name] = _DIRECTIONS.get(word.upper(), directions[name])
    return directions


def _sections(path: Path, encoding: str | None) -> dict[str, Rows]:
    sections: dict[str, Rows] = defaultdict(list)
    current = sections["edges"]  # a file may have no sections at all
    for number, line in enumerate(map(str.strip, read_text(path, encoding).split("\n")), 1):
        if heading := _SECTION.fullmatch(line):
            current, line = sections[heading[1].lower()], heading[2]
        elif line.startswith("#") and "," not in line:
            raise InputError(f"{path}, line {number}: {line[:40]!r} is no section of multinet's")
        if line.strip(",") and not line.startswith("--"):
            with reading(path, csv.Error):
                row = next(csv.reader([line], skipinitialspace=True)) if '"' in line else None
            current.append((number, [tidy(cell) for cell in row or line.split(",")]))
    return sections


def _weight_field(attributes: Rows, layer: str) -> int | None:
    """The weight's place among an edge's values: its layer's own first, then those of all."""
    own = [row[-2] for _, row in attributes if len(row) > 2 and set(row[:-2]) == {layer}]
    names = [name.lower() for name in own + [row[0] for _, row in attributes if len(row) == 2]]
    return names.index("weight") if "weight" in names else None
