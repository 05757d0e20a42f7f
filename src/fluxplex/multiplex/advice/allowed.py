"""Which links a request allows. What it had to leave out goes into `notes`."""

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.advice.candidates import Candidate, layer_place, matched
from fluxplex.multiplex.advice.choices import AnyPair, Listed, existing
from fluxplex.multiplex.advice.problem import Options, Problem
from fluxplex.multiplex.advice.result import Goal
from fluxplex.multiplex.network import Multiplex
from fluxplex.report.wording import counted

_LAYERS_TRIED = 8  # by `until_faster`, which tells layers apart


def layers_by_preference(multiplex: Multiplex, problem: Problem, name: str | None) -> list[int]:
    """Highest rate first. Of equal ones the slowest, where a link is least apt to raise the bar."""
    if name is not None:
        return [layer_place(multiplex, str(name), "in_layer (--in-layer)")]
    return np.lexsort([(problem.layer_gaps([])).round(9), -problem.factors]).tolist()


def addable(
    multiplex: Multiplex,
    problem: Problem,
    goal: Goal,
    layers: list[int],
    listed: list[Candidate] | None,
    weight: float,
    notes: list[str],
) -> AnyPair | Listed:
    if listed is None:
        if goal == "until_faster" or not problem.coupling.is_limit:
            most = _LAYERS_TRIED if problem.coupling.is_limit else None
            return AnyPair(problem, [[layer] for layer in layers[:most]], weight)
        kinds = ([x for x in layers if problem.directed[x] == kind] for kind in (False, True))
        return AnyPair(problem, list(filter(None, kinds)), weight)
    options, entries = matched(multiplex, listed, layers, weight)
    size, exists = problem.n_nodes, problem.present.sum(axis=0) > 0
    is_new = ~np.isin(options.keys(size), existing(problem, layers).keys(size))
    is_new &= exists[options.source] & exists[options.target]
    _note_unusable(listed, entries[is_new], "are there already, loops, or in another layer", notes)
    return Listed(problem, options.take(is_new), entries[is_new])


def removable(
    multiplex: Multiplex,
    problem: Problem,
    layers: list[int],
    listed: list[Candidate] | None,
    notes: list[str],
) -> Options:
    if not problem.gap([]):
        raise InputError(
            "the multiplex is disconnected, so λ2 is 0 and no removal can lower it; "
            "ask about its largest component with --nodes largest"
        )
    if listed is None:
        return existing(problem, layers)
    options, entries = matched(multiplex, listed, layers, 1)
    size = problem.n_nodes
    is_there = np.isin(options.keys(size), existing(problem, layers).keys(size))
    _note_unusable(listed, entries[is_there], "are not in the network, or in another layer", notes)
    return options.take(is_there)


def _note_unusable(listed: list[Candidate], usable: np.ndarray, why: str, notes: list[str]) -> None:
    if not len(usable):
        where = f"{listed[0].place} and on: " if listed else ""
        raise InputError(
            f"{where}none of the {counted(len(listed), 'candidate')} can be used: they {why}"
        )
    if unusable := len(listed) - len(np.unique(usable)):
        notes.append(f"Candidates left out, as they {why}: {unusable:,} of {len(listed):,}.")
