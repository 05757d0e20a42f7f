"""Our side of the comparison: both methods, and `robust` without each of its added steps."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fluxplex.comparison.damage import Trial
from fluxplex.comparison.peers import Answer, timed
from fluxplex.comparison.runs import Record, record
from fluxplex.fluid.cut import cut
from fluxplex.fluid.flow import flow
from fluxplex.fluid.methods import ROBUST, Method, method_named
from fluxplex.fluid.paper import KERNELS
from fluxplex.fluid.permeability import permeate
from fluxplex.fluid.scores import Scorer
from fluxplex.fluid.selection import Selection, select

PAPER_FEATURES = 700  # beyond this, its eigenproblem for each row takes many minutes a trial


def _no_dither(cells: np.ndarray, seed: int) -> Selection:
    selection = select(cells, seed)
    return selection._replace(step=0 * selection.step)


# Each with the scenarios that it is run in: the clean one, and those that the step is meant for.
ABLATIONS = {
    "feature weights": (
        ROBUST.changing(select=partial(select, weigh=False)),
        ["noise_100"],
    ),
    "dither": (ROBUST.changing(select=_no_dither), []),
    "cell trust": (
        ROBUST.changing(permeate=partial(permeate, doubt=False)),
        ["in_range_10"],
    ),
    "trimming": (ROBUST.changing(flow=partial(flow, trim=False)), ["missing_30", "in_range_10"]),
    "anisotropy": (ROBUST.changing(flow=partial(flow, rounds=0)), ["missing_30"]),
    "layout": (ROBUST.changing(cut=partial(cut, layout=False)), ["missing_30"]),
    "joining": (ROBUST.changing(cut=partial(cut, join=False)), ["dominant_60"]),
    "mixture": (ROBUST.changing(cut=partial(cut, refine=False)), ["dominant_60"]),
    "agreement": (ROBUST.changing(cut=partial(cut, agree=False)), ["missing_30"]),
}


def fluid_records(trial: Trial, scenario: str, repeat: int) -> Iterator[Record]:
    """Each variant's record, with the share of its selected features that are real."""
    score = Scorer(trial.undamaged, trial.classes)
    for name, method, k in _variants(scenario, repeat, trial.cells.shape[1], trial.k):
        found, seconds = timed(partial(method.fit, trial.cells, k, repeat))
        answer, weights = Answer(found.labels, found.cut.eigenvalues), found.feature_weights
        selected = weights if name.startswith("paper") else weights > 0
        real = {"real_share": selected[: trial.undamaged.shape[1]].sum() / selected.sum()}
        yield record(name, answer, seconds, trial.k) | score(answer.labels) | real


def _variants(
    scenario: str, repeat: int, n_features: int, k: int
) -> Iterator[tuple[str, Method, int | None]]:
    """The name, method and number of communities of each run. `paper` is slow and runs once."""
    yield "robust", ROBUST, k
    yield "robust, automatic k", ROBUST, None
    for step, (method, scenarios) in ABLATIONS.items():
        if scenario in ("clean", *scenarios):
            yield f"robust without {step}", method, k
    if scenario == "clean":  # cliques of repeated rows mislead the count more than the cut
        yield "robust without dither, automatic k", ABLATIONS["dither"][0], None
    if repeat == 0 and n_features <= PAPER_FEATURES:
        yield "paper", method_named("paper"), k
        for kernel in KERNELS if scenario == "noise_30" else ():  # appendix F and table V
            if kernel != "gaussian":
                yield f"paper, {kernel} kernel", method_named("paper", kernel), k
