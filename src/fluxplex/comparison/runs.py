"""Run one side of the comparison on a table's trials, and score it: a record for each method."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fluxplex.comparison.damage import Trial, make_trial
from fluxplex.errors import InputError

Record = dict[str, Any]


class Answer(NamedTuple):
    """A method's labels and, if it is spectral, its normalised Laplacian's lowest eigenvalues."""

    labels: np.ndarray
    eigenvalues: np.ndarray | None = None


def run_trials(
    side: Callable[[Trial, str, int], Iterator[Record]],
    cells: np.ndarray,
    classes: np.ndarray,
    scenarios: Sequence[str],
    repeats: int,
    max_rows: int,
) -> pd.DataFrame:
    """`side`'s records in each scenario and repeat, on the rows whose class is not -1."""
    known = np.flatnonzero(classes >= 0)
    if len(set(classes[known])) < 2 or len(known) < 30:
        raise InputError("a comparison needs 30 labelled rows, and at least two classes")
    cells, classes, records = cells[known], classes[known], []
    for scenario, repeat in product(scenarios, range(repeats)):
        trial = make_trial(cells, classes, scenario, repeat, max_rows)
        place = {"scenario": scenario, "repeat": repeat}
        records += [place | found for found in side(trial, scenario, repeat)]
    return pd.DataFrame(records)


def timed(call: Callable) -> tuple:
    """The call's result and its CPU seconds, with the libraries' advice silenced."""
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        return call(), time.process_time() - start


def record(method: str, answer: Answer, seconds: float, k: int) -> Record:
    """With the gaps of the paper's tables I and II: λ(k+1) − λ(k), and the next."""
    gaps = np.append(
        [] if answer.eigenvalues is None else np.diff(answer.eigenvalues)[k - 1 :], [np.nan] * 2
    )
    return {
        "method": method,
        "seconds": seconds,
        "n_communities": len(set(answer.labels)),
        "eigengap": gaps[0],
        "next_eigengap": gaps[1],
    }
