"""Read a table with an edge a row, with or without a header."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.readers import roles as roles_of
from fluxplex.multiplex.readers.companions import comune_files, read_labels
from fluxplex.multiplex.readers.listing import Labels, Listing, Weights, tidy
from fluxplex.report.wording import counted, some
from fluxplex.tables.numbers import is_number, to_numpy
from fluxplex.tables.table import Table, read_table
from fluxplex.tables.text import suffix_of

COMUNE = ("layer", "source", "target", "weight")
EXTENDED = ("source", "layer", "target", "target_layer", "weight")  # muxViz's


def read_edge_table(
    path: Path,
    columns: Sequence[str] | None,
    layer_column: str | None,
    is_one_layer: bool,
    conventions: Sequence[Sequence[str]] = (),
) -> Listing:
    """Read the edges, and any CoMuNe files of labels beside them.

    Args:
        columns: What each column holds, if the user said so.
        layer_column: The name of the layers' column, if the user gave it.
        is_one_layer: Whether other files hold the other layers.
        conventions: What the columns hold in this format, for each number of columns.
    """
    labels = _Columns(table := read_table(path, roles_of.is_header))
    may_have_header = not (conventions or suffix_of(path) == ".ncol")
    if may_have_header and not table.has_header and _starts_with_names(labels):
        first = [column.at(0) for column in labels.values()]
        table = read_table(path, lambda row: [tidy(cell) for cell in row if cell] == first)
        labels = _Columns(table)
        table.notes.append(f"took {some(first)} for a header, not for an edge")
    if not (columns or table.has_header):
        conventions = conventions or _conventions(path, labels)
        columns = next((known for known in conventions if len(known) == len(labels)), None)
    layer_column = layer_column and table.find(layer_column)
    try:
        roles = roles_of.assign(labels, table.has_header, columns, layer_column, is_one_layer)
    except InputError as error:
        raise InputError(f"{table.place()}: {error}") from None

    listing = Listing(table.place, labels[roles["source"]], labels[roles["target"]])
    listing.notes = [_reading(table, roles), *table.notes]
    if weight := roles.get("weight"):
        values = table.numbers(weight).values
        listing.weight = Weights(values, lambda row: table.text(weight)[row].as_py())
    if "layer" in roles:
        listing.layer = labels[roles["layer"]]
        if "target_layer" in roles:
            listing.drop_couplings(labels[roles["target_layer"]])
    for kind, file in comune_files(path).items():
        setattr(listing, kind, read_labels(file))
        listing.notes.append(f"{kind} declared in {file.name}")
    return listing


class _Columns(Mapping[str, Labels]):
    """A table's columns as names, made on demand: a million distinct weights would be slow."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.made: dict[str, Labels] = {}

    def __getitem__(self, name: str) -> Labels:
        if name not in self.made:
            cells = self.table.text(name).combine_chunks().dictionary_encode()
            self.made[name] = Labels(cells.dictionary.to_pylist(), to_numpy(cells.indices)).tidied()
        return self.made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.table.columns)

    def __len__(self) -> int:
        return len(self.table.columns)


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


def _conventions(path: Path, labels: _Columns) -> Sequence[Sequence[str]]:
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
