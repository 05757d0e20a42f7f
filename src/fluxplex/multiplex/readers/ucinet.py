"""Read UCINET's DL files, each matrix a layer. igraph's reader takes only a single matrix."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.readers.limits import check_declared, whole_number
from fluxplex.multiplex.readers.listing import Listing, Weights, tidy
from fluxplex.multiplex.readers.matrices import matrix_listing
from fluxplex.multiplex.readers.options import Request
from fluxplex.tables.text import read_text

_PHRASE = re.compile(
    r"(?i)(?<![^\s,])(?:(?P<size>n[rcm]?)[\s=,]+(?P<count>\d+)"
    r"|format[\s=,]+(?P<format>\w+)"
    r"|diag\w*[\s=,]+(?P<diagonal>present|absent|yes|no)"
    r"|(?:(?P<of>row|col|level|matrix)\w*\s+)?labels\s*(?:(?P<embedded>embedded)\s*:?|:))"
)
_FORMATS = {
    "fullmatrix": "fullmatrix fm full",
    "upperhalf": "upperhalf uh",
    "lowerhalf": "lowerhalf lh",
    "edgelist": "edgelist edgelist1 el el1",
    "nodelist": "nodelist nodelist1 nl nl1",
}
_TOKEN = re.compile(r'"([^"\n]*)"|([^\s,]+)')


@dataclass
class _Header:
    """`labels` and `embedded` go by what is labelled: ``row``, ``col`` or ``level``."""

    sizes: dict[str, int] = field(default_factory=dict)
    format: str = "fullmatrix"
    has_diagonal: bool = True
    labels: dict[str, str] = field(default_factory=dict)
    embedded: set[str] = field(default_factory=set)


def read_ucinet(path: Path, request: Request) -> Iterator[Listing]:
    """Every layout stands for a matrix, so links are directed unless they are symmetric."""
    text = read_text(path, request.encoding)
    if not (data := re.search(r"(?im)\bdata\s*:|^\s*data\s*$", text)):
        raise InputError(f"{path}: there is no DATA: line, which a UCINET file needs")
    header = _header(path, text[: data.start()])
    size, count = header.sizes.get("n", header.sizes.get("nr")), header.sizes.get("nm", 1)
    if size is None:
        raise InputError(f"{path}: the header gives no number of nodes, as in N=20")
    rows, columns, levels = (
        _labels(path, header.labels.get(kind), length)
        for kind, length in (("row", size), ("col", header.sizes.get("nc", size)), ("level", count))
    )
    if header.sizes.get("nc", size) != size or (rows and columns and {*rows} != {*columns}):
        raise InputError(f"{path}: this is a two-mode matrix, whose rows and columns differ")
    check_declared(path, size, count, request)

    first_line = text.count("\n", 0, data.end()) + 1
    lines = list(enumerate(map(_tokens, text[data.end() :].split("\n")), first_line))
    read = _lists if header.format.endswith("list") else _matrices
    matrices = read(path, lines, header, size, count, rows or columns, columns)
    for place, (matrix, labels) in enumerate(matrices):
        where = f"{path}, matrix {place + 1}" if count > 1 else path
        listing = matrix_listing(where, matrix, labels, request, header.format.endswith("half"))
        listing.key, listing.name = str(place + 1), levels[place] if levels else ""
        yield listing


def _header(path: Path, text: str) -> _Header:
    header, phrases = _Header(), list(_PHRASE.finditer(text))
    for phrase, end in zip(phrases, [*(x.start() for x in phrases[1:]), None], strict=False):
        if phrase["size"]:
            header.sizes[phrase["size"].lower()] = whole_number(phrase["count"]) or 0
        elif name := phrase["format"]:
            known = [kind for kind, names in _FORMATS.items() if name.lower() in names.split()]
            if not known:
                raise InputError(
                    f"{path}: UCINET's {name} is not read; export it as a full matrix or edgelist1"
                )
            header.format = known[0]
        elif phrase["diagonal"]:
            header.has_diagonal = phrase["diagonal"].lower() in ("present", "yes")
        else:
            of = (phrase["of"] or "").lower().replace("matrix", "level")
            for kind in [of] if of else ["row", "col"]:
                if phrase["embedded"]:
                    header.embedded.add(kind)
                else:
                    header.labels[kind] = text[phrase.end() : end]
    return header


def _tokens(line: str) -> list[str]:
    if '"' in line:
        return [tidy(a or b) for a, b in _TOKEN.findall(line)]
    return line.replace(",", " ").split()


def _labels(path: Path, text: str | None, count: int) -> list[str] | None:
    """Spaces part labels, unless only the lines or the commas give the right number."""
    if text is None:
        return None
    for labels in (_tokens(text), text.split("\n"), re.split("[,\n]", text)):
        if len(labels := [tidy(label) for label in labels if label.strip()]) == count:
            return labels
    raise InputError(f"{path}: expected {count:,} labels, found {len(_tokens(text)):,}")


Lines = list[tuple[int, list[str]]]
Labelled = Iterator[tuple[sparse.coo_array, list[str] | None]]


def _matrices(
    path: Path,
    lines: Lines,
    header: _Header,
    size: int,
    count: int,
    rows: list[str] | None,
    columns: list[str] | None,
) -> Labelled:
    cells = [cell for _, row in lines for cell in row if cell != "!"]
    named, top, side = (int(kind in header.embedded) for kind in ("level", "col", "row"))
    off_diagonal = size * (size - 1) // (1 if header.format == "fullmatrix" else 2)
    length = named + size * (top + side + header.has_diagonal) + off_diagonal
    if len(cells) != length * count:
        raise InputError(
            f"{path}: the header calls for {length * count:,} values, but there are {len(cells):,}"
        )
    for start in range(0, len(cells), length):
        at = start + named + size * top
        columns = cells[at - size : at] if top else columns
        labels, sources, targets, values = [], [], [], []
        for row in range(size):
            labels += cells[at : at + side]
            first = row if header.format == "upperhalf" else 0
            places = np.arange(first, row + 1 if header.format == "lowerhalf" else size)
            places = places if header.has_diagonal else places[places != row]
            weights = Weights.of(cells[at + side : (at := at + side + len(places))]).values
            sources.append(np.full(np.count_nonzero(weights), row))
            targets.append(places[weights != 0])
            values.append(weights[weights != 0])
        names, target = labels or rows or columns, np.concatenate(targets)
        if names and columns and names != columns:
            if sorted(names) != sorted(columns):
                raise InputError(f"{path}: the rows and the columns have different labels")
            place_of = {name: place for place, name in enumerate(names)}
            target = np.array([place_of[name] for name in columns])[target]
        entries = np.concatenate(values), (np.concatenate(sources), target)
        yield sparse.coo_array(entries, (size, size)), names


def _lists(
    path: Path,
    lines: Lines,
    header: _Header,
    size: int,
    count: int,
    labels: list[str] | None,
    _: list[str] | None,
) -> Labelled:
    """``1 2 0.5`` in an edge list, or ``1 2 3`` in a node list. A ``!`` starts the next matrix."""
    numbers = {label: place for place, label in enumerate(labels or ())}

    def number(line: int, word: str) -> int:
        if header.embedded:
            place = numbers.setdefault(word, len(numbers))
        else:
            place = (whole_number(word) or 0) - 1
        if not 0 <= place < size:
            raise InputError(f"{path}, line {line}: {word!r} is not one of the {size:,} nodes")
        return place

    parts: list[dict[tuple[int, int], str]] = [{}]
    for line, row in lines:
        if row in (["!"], ["|"]):
            parts.append({})
        elif row:
            source, is_edge = number(line, row[0]), header.format == "edgelist"
            for word in row[1:2] if is_edge else row[1:]:
                parts[-1][source, number(line, word)] = row[2] if is_edge and row[2:] else "1"
    if len(parts) < count or any(parts[count:]):
        raise InputError(f"{path}: the header says NM={count}, but ! parts {len(parts)} lists")
    if header.embedded:
        labels = [*numbers, *(f"unnamed {place + 1}" for place in range(len(numbers), size))]
    for part in parts[:count]:
        ends = np.array(list(part), int).reshape(-1, 2).T
        weights = Weights.of(list(part.values())).values
        yield sparse.coo_array((weights, tuple(ends)), (size, size)), labels
