"""`improve`: check what is asked, run the search for it, and solve the answer exactly."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.advice import overtaking
from fluxplex.multiplex.advice.allowed import addable, layers_by_preference, removable
from fluxplex.multiplex.advice.bridges import cut_off_counts
from fluxplex.multiplex.advice.candidates import as_candidates
from fluxplex.multiplex.advice.choices import existing
from fluxplex.multiplex.advice.goals import (
    MAX_LINKS,
    links_to_add,
    links_to_remove,
    links_until_faster,
    verdict_of,
)
from fluxplex.multiplex.advice.problem import Link, Links, Options, Problem
from fluxplex.multiplex.advice.result import Advice, Bridge, Change, Goal
from fluxplex.multiplex.network import Multiplex
from fluxplex.progress import progress_bar
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.threads import serial_libraries

_NAMED = 6  # of the nodes that a bridge cuts off


def improve(
    multiplex: Multiplex,
    add: int | None = None,
    *,
    remove: int | None = None,
    until_faster: bool = False,
    in_layer: str | None = None,
    weight: float | None = None,
    candidates: str | os.PathLike[str] | Iterable[Any] | None = None,
    coupling: float | None = None,
    topology: str = "all",
    copies: str = "all",
    rates: Mapping[str, float] | str | None = None,
    encoding: str | None = None,
) -> Advice:
    """Find the links that move λ2 most. Give one of `add`, `remove` and `until_faster`.

    The last options put the question, as for `analyze`.

    Args:
        add: How many links to add, so that λ2 rises most. A disconnected multiplex is joined first.
        remove: How many to remove, so that it falls most while the multiplex stays connected.
        until_faster: Add as few links as can be found that make the verdict ``faster``.
        in_layer: The only layer to change.
        weight: Of each new link, 1 by default.
        candidates: The only links to choose from: a file, in this `encoding`, a data frame, or
            tuples ``(source, target[, layer][, weight])``.

    >>> path = np.eye(6, k=1) + np.eye(6, k=-1)
    >>> advice = improve(Multiplex.from_layers({"a": path, "b": path}), add=1)
    >>> advice.links[0].source, advice.links[0].target, advice.after > advice.before
    ('0', '5', True)
    """
    goal, count = _goal(add, remove, until_faster, weight)
    links = Coupling(topology=topology, copies=copies).at(coupling)
    factors = multiplex.rates(rates)
    problem = Problem(multiplex, factors, links, -1 if goal == "remove" else 1)
    if not problem.n_rows:
        raise InputError("no layer has an edge, so no copies are present; use --copies all")
    notes: list[str] = []
    if isinstance(candidates, str | os.PathLike):
        from fluxplex.multiplex.readers.candidates import read_candidates

        candidates, notes = read_candidates(Path(candidates), encoding)
    listed = None if candidates is None else as_candidates(candidates)

    with serial_libraries(), progress_bar("choosing links", 0, "step", leave=False) as bar:
        layers = layers_by_preference(multiplex, problem, in_layer)
        bridges: tuple[Bridge, ...] = ()
        if goal == "remove":
            allowed = removable(multiplex, problem, layers, listed, notes)
            bridges = _bridges(multiplex, problem, allowed)
            chosen = links_to_remove(problem, allowed, count, bar.update, notes)
        else:
            choices = addable(multiplex, problem, goal, layers, listed, weight or 1.0, notes)
            search = links_to_add if goal == "add" else links_until_faster
            chosen = search(problem, choices, count, bar.update, notes)
        gaps = []
        for done in range(len(chosen) + 1):
            gaps.append(problem.gap(chosen[:done]) * problem.unit)
            bar.update()
        before, after = (_best_layer(multiplex, problem, part) for part in ([], chosen))

    changed = {name: problem.changed(place, chosen) for place, name in enumerate(multiplex.layers)}
    steps = zip(chosen, gaps[1:], strict=True)
    return Advice(
        goal,
        gaps[0],
        gaps[-1],
        verdict_of(problem, []),
        verdict_of(problem, chosen),
        tuple(Change(*_named(multiplex, link), gap) for link, gap in steps),
        before,
        after,
        bridges,
        tuple(notes),
        multiplex,
        Multiplex(changed, multiplex.nodes, multiplex.notes),
        links,
        factors,
    )


def _goal(
    add: int | None, remove: int | None, until: bool, weight: float | None
) -> tuple[Goal, int]:
    if (add is not None) + (remove is not None) + bool(until) != 1:
        raise InputError("give one of add (--add K), remove (--remove K) and until_faster")
    count = overtaking.MAX_LINKS if until else add if remove is None else remove
    if not (isinstance(count, Integral) and 1 <= count <= MAX_LINKS):
        raise InputError(f"the number of links must be from 1 to {MAX_LINKS:,}, not {count}")
    if weight is not None and remove is not None:
        raise InputError("weight (--weight) is that of new links, so it does not go with remove")
    if weight is not None and not (isinstance(weight, Real) and 1e-250 < weight < 1e250):
        raise InputError(f"the weight must be a finite number above 0, not {weight}")
    return "until_faster" if until else "add" if remove is None else "remove", int(count)


def _bridges(multiplex: Multiplex, problem: Problem, allowed: Options) -> tuple[Bridge, ...]:
    links, size = existing(problem, range(len(problem.given))), problem.n_nodes
    counts, nodes_of = cut_off_counts(links, problem.directed, size)
    rows = np.flatnonzero((counts > 0) & np.isin(links.keys(size), allowed.keys(size)))
    return tuple(
        Bridge(
            *_named(multiplex, links.link(row)),
            int(counts[row]),
            tuple(multiplex.nodes[node] for node in nodes_of(row, _NAMED)),
        )
        for row in rows[np.argsort(-counts[rows], kind="stable")].tolist()
    )


def _named(multiplex: Multiplex, link: Link) -> tuple[str, str, str, float]:
    layer = list(multiplex.layers)[link.layer]
    return multiplex.nodes[link.source], multiplex.nodes[link.target], layer, link.weight


def _best_layer(multiplex: Multiplex, problem: Problem, links: Links) -> tuple[str, float]:
    gaps = problem.layer_gaps(links)
    return list(multiplex.layers)[gaps.argmax()], float(gaps.max() * problem.unit)
