"""Read Infomap's files: Pajek's vertices, then links within and between layers."""

from pathlib import Path

from fluxplex.errors import InputError
from fluxplex.multiplex.readers.blocks import Block
from fluxplex.multiplex.readers.limits import check_declared, whole_number
from fluxplex.multiplex.readers.listing import Labels, Listing, Weights, distinct, namesakes
from fluxplex.multiplex.readers.options import Request
from fluxplex.report.wording import counted

# Where a row has its layer, source, target's layer and target. A weight may follow.
PLACES = {
    "multilayer": (0, 1, 2, 3),
    "multiplex": (0, 1, 2, 3),
    "intra": (0, 1, 0, 2),
    "inter": (0, 1, 2, 1),
    "links": (0, 0, 0, 1),
}


def read_infomap(path: Path, blocks: list[Block], request: Request) -> Listing:
    """The format does not say whether links are directed: Infomap takes that as an option."""
    labels: dict[str, str] = {}
    links = []
    for block in blocks:
        if block.kind == "vertices":
            check_declared(f"{path}, line {block.line}", whole_number(block.title) or 0, 0, request)
            labels = {row[0]: row[0] for _, row in block.rows} | block.labels()
            continue
        if block.kind not in PLACES:
            raise InputError(f"{path}, line {block.line}: cannot read Infomap's *{block.kind}")
        a, b, c, d = places = PLACES[block.kind]
        width = max(places) + 1
        for line, row in block.rows:
            if len(row) < width or not all(map(str.isdecimal, row[:width])):
                raise InputError(
                    f"{path}, line {line}: *{block.kind} needs {width} ids and perhaps a weight, "
                    f"not {' '.join(row)[:60]!r}"
                )
            weight = row[width] if len(row) > width and row[width][0] != "#" else "1"
            links.append((line, row[a], row[b], row[c], row[d], weight))
    if not links:
        raise InputError(f"{path}: there are no edges")
    lines, layer, source, target_layer, target, weights = zip(*links, strict=True)
    names = distinct(labels)
    listing = Listing(
        lambda row: f"{path}, line {lines[row]}",
        Labels.of(source).renamed(names),
        Labels.of(target).renamed(names),
        Weights.of(list(weights)),
        nodes={name: name for name in names.values()},
        notes=[f"Infomap, {counted(len(links), 'link')}"],
        namesakes=namesakes(labels),
    )
    if all(block.kind != "links" for block in blocks):
        listing.layer = Labels.of(layer)
        listing.drop_couplings(Labels.of(target_layer))
    return listing
