"""Stage 1 as published: what the rows' graphs over the features have in common (eq. 16)."""

from typing import NamedTuple

import numpy as np

from fluxplex.fluid.dependence import mutual_information, quantile_ranks
from fluxplex.fluid.rows import readings, sample_rows
from fluxplex.fluid.selection import check_size, varying_columns
from fluxplex.spectral.threads import serial_libraries

SAMPLE_ROWS = 12_000  # on which the mutual information is estimated


class FeatureGraph(NamedTuple):
    """What all rows' graphs over the m varying features have in common."""

    varying: np.ndarray  # (n,) bool
    low: np.ndarray  # (m,)
    span: np.ndarray  # (m,)
    information: np.ndarray  # (m, m) eq. 16
    kernel: str
    seed: int


@serial_libraries()
def select(cells: np.ndarray, seed: int, kernel: str = "gaussian") -> FeatureGraph:
    """The range of each of the (rows, n) cells' columns, and their mutual information."""
    check_size(cells.shape)
    sample = readings(cells[sample_rows(len(cells), SAMPLE_ROWS, seed)])
    varying = varying_columns(sample)
    sample = sample[:, varying]
    low, high = np.nanmin(sample, axis=0), np.nanmax(sample, axis=0)
    information = mutual_information(quantile_ranks(sample))[0]
    return FeatureGraph(varying, low, high - low, information, kernel, seed)
