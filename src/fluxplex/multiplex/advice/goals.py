"""Run the search for each goal. Why it fell short, if it did, goes into `notes`."""

from collections.abc import Callable

from fluxplex.multiplex.advice import overtaking
from fluxplex.multiplex.advice.choices import AnyPair, Listed, Removable
from fluxplex.multiplex.advice.joining import closed_parts, joining_links
from fluxplex.multiplex.advice.problem import Link, Links, Options, Problem
from fluxplex.multiplex.advice.search import Search
from fluxplex.multiplex.verdict import Verdict, judge
from fluxplex.report.wording import counted

MAX_LINKS = 1_000

Tick = Callable[[], object]


def links_to_add(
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


def links_until_faster(
    problem: Problem, choices: AnyPair | Listed, most: int, tick: Tick, notes: list[str]
) -> Links:
    joining = _join(problem, choices, MAX_LINKS, notes)
    verdict, coupling = verdict_of(problem, joining), problem.coupling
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


def links_to_remove(
    problem: Problem, allowed: Options, count: int, tick: Tick, notes: list[str]
) -> Links:
    search = Search(problem, Removable(problem, allowed), tick)
    links = search.ordered(search.run([], count))
    if len(links) < count:
        notes.append(f"Only {counted(len(links), 'link')} can go before any other disconnects it.")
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


def verdict_of(problem: Problem, links: Links) -> Verdict:
    return judge(problem.gap(links), problem.layer_gaps(links).max()).verdict
