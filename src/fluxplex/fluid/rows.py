"""Work through a table's rows in bounded memory."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fluxplex.progress import progress_bar
from fluxplex.spectral.threads import serial_libraries


def sample_rows(n_rows: int, limit: int, seed: int) -> np.ndarray:
    """The ascending indices of all rows, or of `limit` random ones."""
    return np.sort(np.random.default_rng(seed).permutation(n_rows)[:limit])


def distinct_rows(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of each distinct row, in lexical order, and (rows,) which of these each row is.

    That order depends neither on the table's own nor on its units. A column is sorted only among
    the rows that are still tied, so measurements cost one sort where `np.unique` copies the table.
    """
    order, starts = np.arange(len(cells)), np.arange(len(cells) + 1) % len(cells) == 0
    tied = order.copy()
    for column in cells.T:
        values = column[order[tied]]
        values = np.where(np.isfinite(values), values, np.inf)
        if (~starts[tied[1:]] & (values[1:] != values[:-1])).any():
            within = np.lexsort([values, np.cumsum(starts[tied])])
            order[tied], values = order[tied[within]], values[within]
            starts[tied[1:]] |= values[1:] != values[:-1]
            tied = tied[~(starts[tied] & starts[tied + 1])]
        if not len(tied):
            break
    which = np.empty_like(order)
    which[order] = np.cumsum(starts[:-1]) - 1
    return order[starts[:-1]], which


def without_copies(cells: np.ndarray, seed: int) -> np.ndarray:
    """The indices of the rows, shuffled alike whatever their order, with mere copies left out.

    Measurements do not repeat by chance, so as many repeats as their usual row has are copies.
    Ratings do, so there only those that every row has. A row that is more frequent stays so.
    """
    first, which = distinct_rows(cells)
    counts = np.bincount(which)
    copies = float(np.median(counts))
    if copies > 1 and max(len(np.unique(column)) for column in cells[first[:2000]].T) <= 20:
        copies = max(1, min(counts.min(), len(cells) // 300))
    kept = np.repeat(first, np.maximum(np.rint(counts / copies), 1).astype(int))
    return np.random.default_rng(seed).permutation(kept)


def readings(cells: np.ndarray) -> np.ndarray:
    """The cells as float64, with NaN for whatever is not finite."""
    return np.where(np.isfinite(cells), cells.astype(float, copy=False), np.nan)


def map_rows(
    work: Callable[[slice], tuple[np.ndarray, ...]], n_rows: int, label: str, size: int = 1024
) -> list[np.ndarray]:
    """Call `work` on each `size` rows, and join each of its results along the first axis.

    Blocks run side by side on as many threads as BLAS may use.
    """
    blocks = [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
    if len(blocks) == 1:
        with serial_libraries():
            return list(work(blocks[0]))
    results: list[np.ndarray] = []
    with (
        serial_libraries() as threads,
        ThreadPoolExecutor(threads) as pool,
        progress_bar(label, n_rows, "row") as bar,
    ):
        for block, parts in zip(blocks, pool.map(work, blocks), strict=True):
            results = results or [np.empty((n_rows, *p.shape[1:]), p.dtype) for p in parts]
            for result, part in zip(results, parts, strict=True):
                result[block] = part
            bar.update(block.stop - block.start)
    return results
