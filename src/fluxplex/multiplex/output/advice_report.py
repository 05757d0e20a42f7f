"""What `improve` found, in words and as a record."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from fluxplex.multiplex.advice.result import Advice, Bridge, Change
from fluxplex.report.page import Section, Table
from fluxplex.report.wording import counted, some
from fluxplex.store.formats import Format

ADVICE = Format("network advice", 1)

Parts = Iterator[str | Table]

_LINKS, _BRIDGES, _NOTES = 30, 8, 10  # rows shown at most
_RECORDED_BRIDGES = 1_000


def advice_record(advice: Advice, settings: Mapping[str, Any]) -> dict[str, Any]:
    names = ("goal", "before", "after", "verdict_before", "verdict_after")
    record = {name: getattr(advice, name) for name in names}
    for name in ("best_layer_before", "best_layer_after"):
        record[name] = dict(zip(("name", "lambda2"), getattr(advice, name), strict=True))
    return record | {
        "links": [asdict(link) for link in advice.links],
        "n_bridges": len(advice.bridges),
        "bridges": [asdict(bridge) for bridge in advice.bridges[:_RECORDED_BRIDGES]],
        "nodes": len(advice.original.nodes),
        "directed": advice.original.directed,
        "notes": [*advice.notes, *advice.original.notes],
        **ADVICE.stamp(settings),
    }


def advice_finding(advice: Advice) -> str:
    """The answer in a sentence or two."""
    if not advice.links:
        if advice.goal != "until_faster":
            return f"No link can be {'removed' if advice.goal == 'remove' else 'added'}."
        if advice.verdict_after in ("faster", "connects"):
            return f"It super-diffuses already: the verdict is {advice.verdict_after}."
        return f"No links were found that make it faster; the verdict stays {advice.verdict_after}."
    doing = "Removing" if advice.goal == "remove" else "Adding"
    doing += f" {counted(len(advice.links), 'link')}"
    if f"{advice.before:.6g}" == f"{advice.after:.6g}":
        effect = f"leaves λ2 at {advice.after:.6g}"
    else:
        share = f" ({advice.after / advice.before - 1:+.1%})" if advice.before else ""
        verb = "raises" if advice.after > advice.before else "lowers"
        effect = f"{verb} λ2 from {advice.before:.6g} to {advice.after:.6g}{share}"
    return f"{doing} {effect}. {verdict_change(advice)}."


def verdict_change(advice: Advice) -> str:
    before, after = advice.verdict_before, advice.verdict_after
    return f"The verdict {'stays' if before == after else f'turns from {before} to'} {after}"


def advice_sections(advice: Advice) -> list[Section]:
    title = "Links to remove" if advice.goal == "remove" else "Links to add"
    notes = advice.original.notes
    more = [f"and {len(notes) - _NOTES:,} more, in --json"] * (len(notes) > _NOTES)
    return [
        Section("", [advice_finding(advice), *advice.notes]),
        Section("", [_before_and_after(advice)]),
        Section(title, list(_links(advice))),
        Section(
            f"Set apart: {counted(len(advice.bridges), 'link')} whose loss disconnects it",
            list(_bridges(advice)),
        ),
        Section("How it was read", [_question(advice), *notes[:_NOTES], *more]),
    ]


def _before_and_after(advice: Advice) -> Table:
    best = (advice.best_layer_before, advice.best_layer_after)
    rows = [
        ("λ2 of the multiplex", f"{advice.before:.6g}", f"{advice.after:.6g}"),
        ("λ2 of the best layer", *(f"{gap:.6g} ({name})" if gap else "0" for name, gap in best)),
        ("Verdict", advice.verdict_before, advice.verdict_after),
    ]
    return Table(rows, "<<<", ("", "Before", "After"))


def _ends(advice: Advice, link: Change | Bridge) -> str:
    mark = "→" if link.layer in advice.original.directed_layers else "–"
    return f"{link.source} {mark} {link.target}"


def _links(advice: Advice) -> Parts:
    rows = [
        (str(place), _ends(advice, link), link.layer, f"{link.weight:g}", f"{link.lambda2:.6g}")
        for place, link in enumerate(advice.links[:_LINKS], 1)
    ]
    if rows:
        yield Table(rows, "><<>>", ("", "Link", "Layer", "Weight", "λ2 with those above"))
    if len(advice.links) > _LINKS:
        yield f"and {len(advice.links) - _LINKS:,} more; --json and --out have all"


def _bridges(advice: Advice) -> Parts:
    rows = []
    for bridge in advice.bridges[:_BRIDGES]:
        names = some(bridge.nodes[:3]) + ", …" * (bridge.cut_off > 3)
        rows.append((_ends(advice, bridge), bridge.layer, f"{bridge.cut_off:,}", names))
    if rows:
        yield Table(rows, "<<><", ("Link", "Layer", "Cuts off", "Nodes"))
    if len(advice.bridges) > _BRIDGES:
        yield f"and {len(advice.bridges) - _BRIDGES:,} more; --out has all"


def _question(advice: Advice) -> str:
    multiplex, coupling = advice.original, advice.coupling
    words = [
        f"{len(multiplex.nodes):,} nodes in {len(multiplex.layers):,} layers",
        f"with direction in {some(multiplex.directed_layers)}"
        if multiplex.directed
        else "undirected",
        "at strong coupling" if coupling.is_limit else f"at coupling {coupling.strength:g}",
    ]
    words += [f"in a {coupling.topology}"] * (coupling.topology != "all")
    words += ["with present copies only"] * (coupling.copies == "present")
    if rates := [f"{name}={rate:g}" for name, rate in advice.rates.items() if rate != 1]:
        words.append(f"at the rates {some(rates)}")
    return ", ".join(words)
