"""Run one side of the comparison on a table's trials, and score it: a record for each method."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fluxplex.comparison.damage import Trial, make_trial
from fluxplex.comparison.peers import Answer, prepared_inputs, run_peers
from fluxplex.errors import InputError
from fluxplex.fluid.scores import Scorer

Record = dict[str, Any]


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


def peer_records(trial: Trial, scenario: str, repeat: int) -> Iterator[Record]:
    score = Scorer(trial.undamaged, trial.classes)
    for preparation, points in prepared_inputs(trial.cells, scenario).items():
        for name, answer, seconds in run_peers(points, trial.k, repeat):
            method = f"{name}, {preparation}" if preparation else name
            yield record(method, answer, seconds, trial.k) | score(answer.labels)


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
