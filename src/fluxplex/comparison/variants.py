"""Our side of the comparison: both methods, and `robust` without each of its added steps."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from fluxplex.comparison.damage import Trial
from fluxplex.comparison.runs import Answer, Record, record, timed
from fluxplex.fluid.cut import CutSettings
from fluxplex.fluid.flow import FlowSettings
from fluxplex.fluid.methods import ROBUST, Method, Robust, method_named
from fluxplex.fluid.paper.kernels import KERNELS
from fluxplex.fluid.permeability import PermeabilitySettings
from fluxplex.fluid.scores import Scorer
from fluxplex.fluid.selection import SelectionSettings

PAPER_FEATURES = 700  # beyond this, its eigenproblem for each row takes many minutes a trial


def _without(proposal: str) -> Robust:
    kept = tuple(name for name in ROBUST.cut.proposals if name != proposal)
    return Robust(cut=CutSettings(proposals=kept))


# Each with the scenarios that it is run in: the clean one, and those that the step is meant for.
ABLATIONS = {
    "feature weights": (Robust(selection=SelectionSettings(weight_power=0)), ["noise_100"]),
    "cell trust": (Robust(permeability=PermeabilitySettings(fault_share=(0, 0))), ["in_range_10"]),
    "dither": (Robust(flow=FlowSettings(dither=0)), []),
    "anisotropy": (Robust(flow=FlowSettings(metric_rounds=0)), ["missing_30"]),
    "layout": (_without("layout"), ["missing_30"]),
    "spanning tree": (_without("spanning tree"), ["dominant_60"]),
    "mixture": (_without("mixture"), ["dominant_60"]),
}


def fluid_records(trial: Trial, scenario: str, repeat: int) -> Iterator[Record]:
    """Each variant's record, with the share of its selected features that are real."""
    _compile()
    score = Scorer(trial.undamaged, trial.classes)
    for name, method, k in _variants(scenario, repeat, trial.cells.shape[1], trial.k):
        found, seconds = timed(partial(method.fit, trial.cells, k, repeat))
        answer, weights = Answer(found.labels, found.cut.eigenvalues), found.feature_weights
        selected = weights if name.startswith("paper") else weights > 0
        real = {"real_share": selected[: trial.undamaged.shape[1]].sum() / selected.sum()}
        yield record(name, answer, seconds, trial.k) | score(answer.labels) | real


@cache
def _compile() -> None:
    """As for the peers, the first trial is not charged for loading or compiling kernels."""
    ROBUST.fit(np.random.default_rng(0).exponential(size=(400, 6)), 2, 0)


def _variants(
    scenario: str, repeat: int, n_features: int, k: int
) -> Iterator[tuple[str, Method, int | None]]:
    """The name, method and number of communities of each run. `paper` is slow and runs once."""
    yield "robust", ROBUST, k
    yield "robust, automatic k", ROBUST, None
    for step, (method, scenarios) in ABLATIONS.items():
        if scenario in ("clean", *scenarios):
            yield f"robust without {step}", method, k
    if repeat == 0 and n_features <= PAPER_FEATURES:
        yield "paper", method_named("paper"), k
        for kernel in KERNELS if scenario == "noise_30" else ():  # appendix F and table V
            if kernel != "gaussian":
                yield f"paper, {kernel} kernel", method_named("paper", kernel), k
