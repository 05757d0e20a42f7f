"""`improve`: check what is asked, run the search for it, and solve the answer exactly."""

import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.advice import overtaking
from fluxplex.multiplex.advice.bridges import cut_off_counts
from fluxplex.multiplex.advice.candidates import Candidate, as_candidates, layer_place, matched
from fluxplex.multiplex.advice.choices import AnyPair, Listed, Removable, existing
from fluxplex.multiplex.advice.joining import closed_parts, joining_links
from fluxplex.multiplex.advice.problem import Link, Links, Options, Problem
from fluxplex.multiplex.advice.result import Advice, Bridge, Change, Goal
from fluxplex.multiplex.advice.search import Search
from fluxplex.multiplex.network import Multiplex
from fluxplex.multiplex.verdict import Verdict, judge
from fluxplex.progress import progress_bar
from fluxplex.report.wording import counted
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.threads import serial_libraries

MAX_LINKS = 1_000
_NAMED = 6  # of the nodes that a bridge cuts off
_LAYERS_TRIED = 8  # by `until_faster`, which tells layers apart

Tick = Callable[[], object]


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
    notes: list[str] = []
    if isinstance(candidates, str | os.PathLike):
        from fluxplex.multiplex.readers.candidates import read_candidates

        candidates, notes = read_candidates(Path(candidates), encoding)
    listed = None if candidates is None else as_candidates(candidates)

    with serial_libraries(), progress_bar("choosing links", 0, "step", leave=False) as bar:
        layers = _layers_by_preference(multiplex, problem, in_layer)
        bridges: tuple[Bridge, ...] = ()
        if goal == "remove":
            allowed = _removable(multiplex, problem, layers, listed, notes)
            bridges = _bridges(multiplex, problem, allowed)
            chosen = _remove(problem, allowed, count, bar.update, notes)
        else:
            choices = _addable(multiplex, problem, goal, layers, listed, weight or 1.0, notes)
            search = _add if goal == "add" else _until_faster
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
        _verdict(problem, []),
        _verdict(problem, chosen),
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


def _layers_by_preference(multiplex: Multiplex, problem: Problem, name: str | None) -> list[int]:
    """Highest rate first. Of equal ones the slowest, where a link is least apt to raise the bar."""
    if name is not None:
        return [layer_place(multiplex, str(name), "in_layer (--in-layer)")]
    return np.lexsort([(problem.layer_gaps([])).round(9), -problem.factors]).tolist()


def _addable(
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


def _removable(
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


def _add(
    problem: Problem, choices: AnyPair | Listed, count: int, tick: Tick, notes: list[str]
) -> Links:
    joining = _join(problem, choices, count, notes)
    if not problem.gap(joining):
        return joining
    search = Search(problem, choices, tick)
    links = search.ordered(search.run(joining, count))
    if len(links) < count:
        notes.append(
            f"There {'is' if len(links) == 1 else 'are'} only {counted(len(links), 'link')} to add."
        )
    return links


def _join(problem: Problem, choices: AnyPair | Listed, most: int, notes: list[str]) -> list[Link]:
    if problem.gap([]):
        return []
    links, needed = joining_links(problem, choices, most), int(closed_parts(problem, [])[1].max())
    if problem.gap(links):
        notes.append(f"The multiplex was in {needed + 1:,} parts, and is joined first.")
    else:
        cause = (
            "the candidates do not join them"
            if len(links) < most
            else f"that takes {needed:,} links"
        )
        notes.append(
            f"λ2 stays 0 until the multiplex's {needed + 1:,} parts are joined, and {cause}."
        )
    return links


def _until_faster(
    problem: Problem, choices: AnyPair | Listed, most: int, tick: Tick, notes: list[str]
) -> Links:
    joining = _join(problem, choices, MAX_LINKS, notes)
    verdict, coupling = _verdict(problem, joining), problem.coupling
    if verdict == "connects":
        notes.append(
            "No layer is connected by itself, so the connected multiplex super-diffuses trivially. "
            "--copies present compares it with each layer on that layer's own nodes."
        )
    if verdict in ("faster", "connects", "disconnected"):
        return joining
    needed = problem.layer_gaps(joining).max() / coupling.gap(len(problem.base))
    if problem.present.all() and not problem.directed.any() and coupling.strength <= needed:
        notes.append(
            f"No links can do it. Up to a coupling of {needed * problem.unit:.6g}, "
            "the layers even out among themselves no faster than the best of them diffuses."
        )
        return joining
    search = overtaking.Overtaking(problem, choices, tick)
    if (links := search.fewest(joining)) is None:
        notes.append(f"None was found, in a search of up to {most} links; one may still exist.")
        return joining
    if not joining and len(links) == search.lower_bound([]):
        notes.append("No smaller set can do it.")
    return links if joining else search.ordered(links)


def _remove(problem: Problem, allowed: Options, count: int, tick: Tick, notes: list[str]) -> Links:
    search = Search(problem, Removable(problem, allowed), tick)
    links = search.ordered(search.run([], count))
    if len(links) < count:
        notes.append(f"Only {counted(len(links), 'link')} can go before any other disconnects it.")
    return links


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


def _verdict(problem: Problem, links: Links) -> Verdict:
    return judge(problem.gap(links), problem.layer_gaps(links).max()).verdict
