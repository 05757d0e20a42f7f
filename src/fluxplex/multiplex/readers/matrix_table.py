"""Read an adjacency matrix from a table's cells, with or without labels around it."""

import re
from pathlib import Path

import numpy as np
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.readers.listing import Labels, Listing, tidy
from fluxplex.multiplex.readers.matrices import matrix_listing
from fluxplex.multiplex.readers.options import Request
from fluxplex.report.wording import some
from fluxplex.tables.numbers import is_number
from fluxplex.tables.table import Table

WIDEST_EDGE_LIST = 5  # bare columns; a square of numbers that is wider can only be a matrix


def read_matrix_table(table: Table, where: str | Path, request: Request) -> Listing | None:
    """The matrix that `table` holds, or None if it is something else."""
    keys = list(table.columns)
    first_row = [tidy(table.text(key)[0].as_py()) for key in keys]
    side = _labels(table.text(keys[0]).to_pylist()) if len(table) <= 2 * len(keys) + 10 else []
    top, skipped = None, 0
    if table.has_header:
        top = [_as_written(key) for key in keys]
    elif _is_top(first_row, side, len(table)):
        top, side, skipped = first_row, side[1:], 1
    size = len(table) - skipped
    if not side or size < 2:
        return None

    if top and len(keys) == size + 1 and (order := _order(_labels(top[1:]), side)):
        labels, keys = side, [keys[1 + place] for place in order]
    elif top and len(keys) == size:
        labels = _labels(top)
    elif not top and len(keys) == size + 1 and not any(map(is_number, side)):
        labels, keys = side, keys[1:]
    elif not top and len(keys) == size:
        labels = None
    else:
        _refuse_rectangle(table, top, side)
        return None

    columns, gaps, strays = [], np.zeros(3, int), 0  # gaps above, on and below the diagonal
    for place, key in enumerate(keys):
        numbers = table.numbers(key)
        values = numbers.values[skipped:].copy()
        is_gap = np.isnan(values)
        is_gap[numbers.strays[numbers.strays >= skipped] - skipped] = False
        values[is_gap] = 0
        gaps += is_gap[:place].sum(), is_gap[place], is_gap[place + 1 :].sum()
        strays += np.isnan(values).sum()
        columns.append((rows := np.flatnonzero(values), values[rows]))
    rows, values = map(np.concatenate, zip(*columns, strict=True))
    starts = np.cumsum([0, *(len(column[0]) for column in columns)])
    matrix = sparse.csc_array((values, rows, starts), (size, size))
    is_certain = len(table.columns) == size + 1 and bool(top)
    if not is_certain and (strays > size or not _could_be_links(matrix)):
        return None

    listing = matrix_listing(
        where,
        matrix,
        labels,
        request,
        is_half=size * (size - 1) // 2 in (gaps[0], gaps[2]),
        written=lambda row, column: table.text(keys[column])[int(row) + skipped].as_py(),
    )
    if empty := gaps[0] + gaps[2]:
        listing.notes.append(f"cells without a value, taken as no link: {empty:,}")
    listing.notes += table.notes
    return listing


def _labels(cells: list[str]) -> list[str]:
    labels = Labels.of(cells).tidied()
    return [labels.names[code] for code in labels.codes]


def _as_written(key: str) -> str:
    """The table reader names an empty corner."""
    return "" if key == "column 1" else tidy(key)


def _is_top(row: list[str], side: list[str], height: int) -> bool:
    """Whether a first row of numbers is labels: beside an empty corner, or one row too many."""
    if len(set(row[1:])) < len(row) - 1:
        return False
    if len(row) == height:
        return not is_number(row[0]) and set(_labels(row[1:])) == set(side[1:])
    return len(row) == height - 1 and len(set(row)) == len(row) and all(map(str.isdecimal, row))


def _order(top: list[str], side: list[str]) -> list[int]:
    """The column of each row's node. R writes ``X7`` and ``New.York`` above the columns."""
    if set(top) == set(side) and len(set(top)) == len(top):
        places = {label: place for place, label in enumerate(top)}
        return [places[label] for label in side]

    def gist(label: str) -> str:
        return re.sub(r"^x(?=\d)| \(\d+\)$|[\W_]", "", label.casefold())

    is_unnamed = top == [f"V{place}" for place in range(1, len(top) + 1)]
    is_same = is_unnamed or list(map(gist, top)) == list(map(gist, side))
    return list(range(len(side))) if is_same else []


def _could_be_links(matrix: sparse.csc_array) -> bool:
    """A few rows of an edge list are square by chance. They have no empty diagonal or symmetry."""
    is_symmetric = (matrix != matrix.T).nnz == 0
    return matrix.shape[0] > WIDEST_EDGE_LIST or is_symmetric or not matrix.diagonal().any()


def _refuse_rectangle(table: Table, top: list[str] | None, side: list[str]) -> None:
    """Name a block of numbers between labels that is no adjacency matrix."""
    keys = list(table.columns)
    is_labelled = top is not None and len(set(side)) == len(side) and (not top[0] or len(keys) > 8)
    is_numeric = [table.numbers(key).is_numeric for key in keys[1:9]]
    if top and is_labelled and sum(is_numeric) > len(is_numeric) * 0.7:
        odd = sorted(set(top[1:]) ^ set(side))
        raise InputError(
            f"{table.place()}: this is a matrix of {len(side):,} rows and {len(top) - 1:,} "
            f"columns, but they are not the same nodes (only one side has {some(odd, 4)})"
        )
