"""Read a table with an edge a row, with or without a header, or hand a matrix on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from fluxplex.errors import InputError
from fluxplex.multiplex.readers import header
from fluxplex.multiplex.readers import roles as roles_of
from fluxplex.multiplex.readers.companions import comune_files, read_labels
from fluxplex.multiplex.readers.listing import Labels, Listing, Weights, tidy
from fluxplex.multiplex.readers.matrix_table import read_matrix_table
from fluxplex.multiplex.readers.options import Request
from fluxplex.report.wording import counted, some
from fluxplex.tables.kinds import SPREADSHEET_SUFFIXES
from fluxplex.tables.numbers import is_number, to_numpy
from fluxplex.tables.sheets import sheet_names
from fluxplex.tables.table import Table, read_table
from fluxplex.tables.text import encoding_notes, suffix_of

COMUNE = ("layer", "source", "target", "weight")
EXTENDED = ("source", "layer", "target", "target_layer", "weight")  # muxViz's

Conventions = Sequence[Sequence[str]]


def read_cells(path: Path, request: Request) -> Iterator[Listing]:
    """A table of edges or a matrix. In a workbook, each sheet that holds one is a layer."""
    sheets = sheet_names(path) if suffix_of(path) in SPREADSHEET_SUFFIXES else []
    if len(sheets) > 1 and len(listings := list(_sheets(path, sheets, request))) > 1:
        yield from listings
    else:
        yield read_edge_table(path, request)


def _sheets(path: Path, sheets: list[str], request: Request) -> Iterator[Listing]:
    """The sheets with a matrix or a header of edges, unless one of them has layers of its own."""
    request = replace(request, other_files=request.other_files + 1)
    found: list[Listing] = []
    others: list[str] = []
    for sheet in sheets:
        try:
            table = read_table(path, header.is_header, sheet=sheet)
        except InputError:  # a cover, or notes
            table = None
        if table and table.has_header and not _is_square(table):
            listing: Listing | None = _edges(table, request, (), sheet)
        else:
            listing = _matrix(path, request, sheet)
        if listing is None:
            others.append(sheet)
        elif listing.layer is not None and len(listing.layer.names) > 1:
            return
        else:
            listing.name = sheet
            found.append(listing)
    if found and others:
        found[0].notes.append(f"sheets without edges or a matrix, left out: {some(others)}")
    yield from found


def read_edge_table(path: Path, request: Request, conventions: Conventions = ()) -> Listing:
    """Read the edges, and any CoMuNe files of labels beside them.

    Args:
        conventions: What the columns hold in this format, for each number of columns.
    """
    may_be_matrix = not (request.columns or conventions or suffix_of(path) in (".edges", ".ncol"))
    try:
        table = read_table(path, header.is_header, request.encoding)
    except InputError:
        if may_be_matrix and (listing := _matrix(path, request)):
            return listing
        raise
    if may_be_matrix and _is_square(table) and (listing := _matrix(path, request)):
        return listing
    return _edges(table, request, conventions)


def _is_square(table: Table) -> bool:
    """Roughly, since labels may not have been made out yet. An edge list's header says enough."""
    width, is_long = len(table.columns), len(table) > 2 * len(table.columns) + 10
    roles = header.named_roles(list(table.columns)[:200]) if table.has_header else {}
    return not is_long and width > 1 and not {"source", "target"} <= roles.keys()


def _matrix(path: Path, request: Request, sheet: str | None = None) -> Listing | None:
    try:
        table = read_table(path, None, request.encoding, sheet=sheet)
    except InputError:
        return None
    return read_matrix_table(table, f"{path}, sheet {sheet}" if sheet else path, request)


def _edges(
    table: Table, request: Request, conventions: Conventions, sheet: str | None = None
) -> Listing:
    path, labels = table.path, _Columns(table)
    may_have_header = not (conventions or suffix_of(path) == ".ncol")
    if may_have_header and not table.has_header and _starts_with_names(labels):
        first = [column.at(0) for column in labels.values()]
        table = read_table(path, lambda row: [tidy(x) for x in row if x] == first, request.encoding)
        table.notes.append(f"took {some(first)} for a header, not for an edge")
    elif table.has_header and _header_is_an_edge(labels):
        table = read_table(path, lambda row: False, request.encoding, sheet=sheet)
    labels = labels if table is labels.table else _Columns(table)
    columns: Sequence[str] | None = request.columns
    if not (columns or table.has_header):
        conventions = conventions or _conventions(path, labels)
        columns = next((known for known in conventions if len(known) == len(labels)), None)
    if request.layer_column:
        request = replace(request, layer_column=table.find(request.layer_column))
    try:
        roles = roles_of.assign(labels, table.has_header, columns, request)
    except InputError as error:
        raise InputError(f"{table.place()}: {error}") from None

    listing = Listing(table.place, labels[roles["source"]], labels[roles["target"]])
    listing.notes = [_reading(table, roles), *table.notes]
    if weight := roles.get("weight"):
        values = table.numbers(weight).values
        listing.weight = Weights(values, lambda row: table.text(weight)[int(row)].as_py())
    if kind := roles.get("direction"):
        listing.direction = roles_of.directions(kind, labels[kind])
    if "layer" in roles:
        listing.layer = labels[roles["layer"]]
        if "target_layer" in roles:
            listing.drop_couplings(labels[roles["target_layer"]])
    elif not request.is_one_layer:
        spare = [name for name in labels if name not in roles.values()]
        listing.layer_hint = roles_of.layer_hint({name: labels[name] for name in spare})
    for kind, file in comune_files(path).items():
        declare(listing, kind, file, request)
        listing.notes.append(f"{kind} declared in {file.name}")
    return listing


def declare(listing: Listing, kind: str, file: Path, request: Request) -> None:
    """Take the ``nodes`` or the ``layers`` from a side file. Edges may use its ids or labels."""
    labels = read_labels(file, request.encoding)
    used = listing.source if kind == "nodes" else listing.layer
    if used and labels.keys().isdisjoint(used.names):
        labels = {name: name for name in labels.values()}
    setattr(listing, kind, labels)
    listing.notes += encoding_notes(file, request.encoding)


def _header_is_an_edge(labels: "_Columns") -> bool:
    """Whether names such as ``node1`` and ``node2`` come again below, as nodes."""
    roles = header.named_roles(list(labels)[:200])
    ends = [roles[role] for role in ("source", "target") if role in roles]
    if len(roles) != 2 or len(ends) != 2 or header.word(ends[0]) in ("source", "from"):
        return False
    return any(name in labels[end].names for name in ends for end in ends)


class _Columns(Mapping[str, Labels]):
    """A table's columns as names, made on demand: a million distinct weights would be slow."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.made: dict[str, Labels] = {}

    def __getitem__(self, name: str) -> Labels:
        if name not in self.made:
            cells = self.table.text(name).combine_chunks().dictionary_encode()
            self.made[name] = Labels(_texts(cells.dictionary), to_numpy(cells.indices)).tidied()
        return self.made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.table.columns)

    def __len__(self) -> int:
        return len(self.table.columns)


def _texts(words: pa.StringArray) -> list[str]:
    """As `to_pylist`, which takes five times as long."""
    _, offsets, data = words.buffers()
    starts = np.frombuffer(offsets, np.int32)[words.offset :][: len(words) + 1].tolist()
    return list(
        map(bytes.decode, map(bytes(data or b"").__getitem__, map(slice, starts, starts[1:])))
    )


def _starts_with_names(labels: _Columns) -> bool:
    """Whether the first row is a header in unknown words rather than an edge.

    It is if its words never come again, while the other rows' names do or are numbers.
    """
    if len(labels.table) < 3 or any(is_number(column.at(0)) for column in labels.values()):
        return False
    columns = list(labels.values())
    first = {column.at(0) for column in columns}
    for column in columns:
        if np.isin(column.codes[1:], [i for i, x in enumerate(column.names) if x in first]).any():
            return False
    repeats = len({name for column in columns for name in column.names}) < 2 * len(labels.table)
    return len(columns) > 2 or repeats or all(is_number(column.at(1)) for column in columns)


def _conventions(path: Path, labels: _Columns) -> Conventions:
    """The column orders that the file's name stands for."""
    if suffix_of(path) == ".ncol":
        return [("source", "target", "weight")]
    if comune_files(path) or "multiplex.edges" in path.name.lower():
        return [COMUNE, EXTENDED]
    columns = list(islice(labels.values(), 3))
    if suffix_of(path) != ".edges" or not all(is_number(column.at(0)) for column in columns):
        return []
    # Other collections use the extension for "source target weight time".
    has_few_layers = len(columns[0].names) <= max(len(c.names) for c in columns) / 2 + 1
    return [COMUNE, EXTENDED] if has_few_layers else [EXTENDED]


def _reading(table: Table, roles: dict[str, str]) -> str:
    """``9 rows, read as source, target, layer (kind), ignored (date)``."""
    role_of = {name: role for role, name in roles.items()}
    parts = []
    for name in table.columns:
        role = role_of.get(name, "ignored")
        parts.append(f"{role} ({name})" if table.has_header and role != name.casefold() else role)
    rows = counted(len(table), "row") + ("" if table.has_header else " and no header")
    return f"{rows}, read as {some(parts, 10)}"
