"""An adjacency matrix as a listing: row i, column j holds the link from i to j."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.errors import InputError
from fluxplex.multiplex.edges import ARC, BOTH_WAYS
from fluxplex.multiplex.readers.listing import (
    Labels,
    Listing,
    Weights,
    distinct,
    namesakes,
)
from fluxplex.multiplex.readers.options import Request

_ROUNDING = 1e-12  # a matrix that is this close to its transpose, relatively, is symmetric


def matrix_listing(
    where: str | Path,
    matrix: NDArray | sparse.sparray,
    labels: Sequence[str] | None,
    request: Request,
    is_half: bool = False,
    written: Callable[[int, int], str] | None = None,
) -> Listing:
    """The links of a square matrix, directed unless it is symmetric.

    Args:
        where: The file, and the matrix in it, for messages.
        labels: Of the rows and columns. Without them, nodes are numbered.
        is_half: Whether the file holds one triangle of a symmetric matrix.
        written: The cell in a row and a column, as the file has it.
    """
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{where}: holds {matrix.dtype.name} values, which are no weights")
    links = sparse.csr_array(
        matrix if sparse.issparse(matrix) else matrix.astype(float), dtype=float
    )
    links.eliminate_zeros()
    is_symmetric = not is_half and _is_symmetric(links)
    entries = links.tocoo()
    row, column, values = entries.row, entries.col, entries.data
    kept = (row != column) | (np.isfinite(values) & (values > 0))  # a diagonal may hold anything
    if is_symmetric:
        kept &= row <= column
    row, column, values = row[kept], column[kept], values[kept]

    size, first = matrix.shape[0], request.first_row
    if labels is None:
        names, shared = list(map(str, range(first, first + size))), {}
    else:
        by_row = {str(place): label or str(place) for place, label in enumerate(labels, 1)}
        names, shared = list(distinct(by_row).values()), namesakes(by_row)
    shape = "half of a symmetric" if is_half else "a symmetric" if is_symmetric else "an asymmetric"
    numbering = f", with nodes numbered from {first}" if labels is None else ""
    return Listing(
        lambda at: f"{where}, row {names[row[at]]}, column {names[column[at]]}",
        Labels(names, row),
        Labels(names, column),
        Weights(values, lambda at: written(row[at], column[at]) if written else f"{values[at]:g}"),
        notes=[f"{shape} matrix of {size:,} x {size:,}{numbering}"],
        direction=BOTH_WAYS if is_half or is_symmetric else ARC,
        namesakes=shared,
        is_positional=labels is None,
    )


def _is_symmetric(links: sparse.csr_array) -> bool:
    mirror = links.T.tocsr()
    links.sort_indices()
    return (
        np.array_equal(links.indptr, mirror.indptr)
        and np.array_equal(links.indices, mirror.indices)
        and np.allclose(links.data, mirror.data, _ROUNDING, 0, equal_nan=True)
    )
