"""Work through a table's rows in bounded memory."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fluxplex.fluid.threads import serial_libraries
from fluxplex.progress import progress_bar


def sample_rows(n_rows: int, limit: int, seed: int) -> np.ndarray:
    """The ascending indices of all rows, or of `limit` random ones."""
    return np.sort(np.random.default_rng(seed).permutation(n_rows)[:limit])


def readings(cells: np.ndarray) -> np.ndarray:
    """The cells as float64, with NaN for whatever is not finite."""
    return np.where(np.isfinite(cells), cells.astype(float, copy=False), np.nan)


def map_rows(
    work: Callable[[slice], tuple[np.ndarray, ...]], n_rows: int, label: str, size: int = 512
) -> list[np.ndarray]:
    """Call `work` on each `size` rows, and join each of its results along the first axis.

    Blocks run side by side on as many threads as BLAS may use.
    """
    blocks = [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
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
