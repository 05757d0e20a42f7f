"""An analysis in words: sections that fit a screen or two, however many layers there are."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.output.null_report import null_section
from fluxplex.multiplex.output.why import why
from fluxplex.multiplex.verdict import Outcome
from fluxplex.report import page
from fluxplex.report.page import Section, Table
from fluxplex.report.wording import counted, some

Parts = Iterator[str | Table]

_LAYERS, _PAIRS, _SWEEP, _NOTES = 10, 6, 15, 10  # rows shown at most
_ALL = "--json and --out have all"

_HEADLINES = {
    "faster": "Super-diffusive. The multiplex is {share} faster than its best layer, {best}.",
    "tie": "Super-diffusive, just. The multiplex is exactly as fast as its best layer, {best}.",
    "slower": "Not super-diffusive. The multiplex is {share} slower than its best layer, {best}.",
    "connects": "Super-diffusive, trivially. No layer connects all nodes, but together they do.",
    "disconnected": "Not super-diffusive. Even together, the layers do not connect all nodes.",
}
_DIRECTED_HEADLINES = _HEADLINES | {
    "connects": "Super-diffusive, trivially. Each layer traps the flow in several places, but "
    "together they do not.",
    "disconnected": "Not super-diffusive. Even together, the layers have several traps.",
}
_TOPOLOGIES = {
    "chain": "A node's copies are joined in a chain, in the layers' order.",
    "ring": "A node's copies are joined in a ring, in the layers' order.",
}


def as_text(analysis: Analysis) -> str:
    """The report that `fluxplex analyze` prints."""
    return page.as_text(sections(analysis))


def finding(analysis: Analysis) -> str:
    """The verdict in a sentence or two."""
    headline = (_DIRECTED_HEADLINES if analysis.directed else _HEADLINES)[analysis.verdict]
    return headline.format(
        share=percent(analysis.index).lstrip("+-"), best=analysis.best_layer.name
    )


def sections(analysis: Analysis) -> list[Section]:
    multiplex = analysis.multiplex
    kind = "weighted" if multiplex.is_weighted else "unweighted"
    size = f"{len(multiplex.nodes):,} nodes in {len(multiplex.layers):,} {kind} layers"

    def section(title: str, parts: Callable[[Analysis], Parts]) -> Section:
        return Section(title, list(parts(analysis)))

    return [
        section("", _verdict),
        section("", _numbers),
        section(size, _layers),
        section("", _disconnection),
        section("Why", why),
        *([null_section(analysis.null_test)] if analysis.null_test else []),
        section("Other couplings", _sweep),
        section("Pairs of layers", _pairs),
        section("How it was read", _notes),
        section("Left out", _omitted),
    ]


def percent(index: float | None) -> str:
    return "" if index is None else f"{index:+.1%}" if abs(index) > 1e-3 else f"{100 * index:+.2g}%"


def _verdict(analysis: Analysis) -> Parts:
    yield f"Verdict: {analysis.verdict}"
    yield finding(analysis)
    if analysis.faster_couplings and "faster" not in (analysis.verdict, analysis.limit.verdict):
        gain = (analysis.best_lambda2 or 0) / analysis.best_layer.lambda2 - 1
        yield (
            f"Only at a finite coupling is it faster: {_ranges(analysis)}, "
            f"by up to {percent(gain).lstrip('+')}."
        )
    if analysis.links.copies == "present":
        yield from _coverage(analysis)
    if present := analysis.present:
        yield f"With nodes only where they have edges (--copies present): {_brief(present)}."
        if present.index is not None:
            yield from _coverage(present)
    if (other := analysis.other_reading) and other.verdict != analysis.verdict:
        reading = (
            "Without direction (--undirected)" if analysis.directed else "Read as arcs (--directed)"
        )
        yield f"{reading}: {_brief(other)}."


def _coverage(analysis: Analysis) -> Parts:
    best, size = analysis.best_layer, len(analysis.multiplex.nodes)
    if best.lambda2 and best.nodes < size:
        warning = "; a small layer is fast for that reason alone" * (best.nodes < size / 2)
        yield f"That best layer, {best.name}, holds {best.nodes:,} of {size:,} nodes{warning}."


def _brief(outcome: Outcome) -> str:
    by = f" by {percent(outcome.index).lstrip('+-')}" if outcome.index else ""
    return f"{outcome.verdict}{by}, λ2 = {outcome.lambda2:.6g}"


def _ranges(analysis: Analysis) -> str:
    return " and ".join(
        f"from {low:.6g} " + (f"to {high:.6g}" if high < math.inf else "on")
        for low, high in analysis.faster_couplings or ()
    )


def _numbers(analysis: Analysis) -> Parts:
    limit = analysis.limit
    rows = [("λ2 at strong coupling", f"{limit.lambda2:.6g}")]
    if analysis.coupling:
        rows = [
            (f"λ2 at coupling {analysis.coupling:g}", f"{analysis.lambda2:.6g}"),
            ("λ2 at strong coupling", f"{limit.lambda2:.6g} ({limit.verdict})"),
        ]
    if analysis.best_coupling:
        peak = f"{analysis.best_lambda2:.6g}, at coupling {analysis.best_coupling:.6g}"
        rows.append(("λ2 at its peak", peak))
    elif analysis.scan:
        rows.append(("λ2 at its peak", "no finite coupling beats the limit"))
    rows.append(("λ2 of the best layer", f"{analysis.best_layer.lambda2:.6g}"))
    if analysis.index is not None:
        rows.append(("Index, (λ2 - best) / best", f"{analysis.index:.6g}"))
    if analysis.onset_coupling:
        rows.append(("Super-diffusion begins", f"at coupling {analysis.onset_coupling:.6g}"))
    elif limit.verdict == "connects":
        rows.append(("Super-diffusion begins", "at any coupling above 0"))
    if (ranges := analysis.faster_couplings) and ranges[0][1] < math.inf:
        rows.append(("It holds for couplings", _ranges(analysis)))
    if analysis.transition_coupling:
        rows.append(("Structural transition", f"at coupling {analysis.transition_coupling:.6g}"))
    yield Table(rows, "<<")


def _layers(analysis: Analysis) -> Parts:
    layers, size = analysis.layers, len(analysis.multiplex.nodes)
    ranked = sorted(range(len(layers)), key=lambda i: (-layers[i].lambda2, -layers[i].edges))
    shown = [layers[place] for place in sorted(ranked[:_LAYERS])]
    links = [
        f"{x.edges:,}" + analysis.directed * (" arcs" if x.directed else " edges") for x in shown
    ]
    columns = {
        "Layer": [x.name for x in shown],
        "Links" if analysis.directed else "Edges": links,
        "Nodes": [f"{x.nodes:,}" for x in shown] * any(x.nodes < size for x in layers),
        "Rate": [f"{x.rate:g}" for x in shown] * any(x.rate != 1 for x in layers),
        "Traps" if analysis.directed else "Components": [f"{x.components:,}" for x in shown],
        "λ2": [f"{x.lambda2:.6g}" for x in shown],
    }
    alignment = "<" + ">" * (sum(map(bool, columns.values())) - 1)
    if any(x.cut_off for x in shown):
        title = "In traps but the largest" if analysis.directed else "Outside its largest component"
        columns[title], alignment = [some(x.cut_off, 3) for x in shown], f"{alignment}<"
    columns = {title: cells for title, cells in columns.items() if cells}
    yield Table(list(zip(*columns.values(), strict=True)), alignment, list(columns))
    if rest := [layers[place] for place in ranked[_LAYERS:]]:
        connected = sum(layer.lambda2 > 0 for layer in rest)
        yield f"And {len(rest):,} more, none faster, {connected:,} connected; {_ALL}."


def _disconnection(analysis: Analysis) -> Parts:
    """What keeps a λ2 at 0, and the options that help."""
    if analysis.directed and analysis.components > 1:
        names = some(analysis.traps or analysis.cut_off, 10)
        yield f"The flow ends in {analysis.components:,} traps, sets that no arc leaves: {names}"
    elif analysis.cut_off:
        outside = counted(len(analysis.cut_off), "node")
        yield f"No layer links {outside} to the rest: {some(analysis.cut_off, 10)}"
    elif analysis.traps:
        inside = counted(len(analysis.traps), "node")
        yield f"All flow ends in {inside} that no arc leaves: {some(analysis.traps, 10)}"
    if not any(layer.cut_off for layer in analysis.layers) and not analysis.cut_off:
        return
    if not analysis.cut_off and analysis.directed:
        yield "A layer with several traps, sets that no arc leaves, has λ2 = 0."
    elif not analysis.cut_off:
        yield "A disconnected layer has λ2 = 0, however fast its parts are."
    elif analysis.largest_size:
        kept = f"{analysis.largest_size:,} nodes that the layers connect together"
        yield f"  --nodes largest   analyses the {kept}"
    if analysis.core_size:
        kept = f"{analysis.core_size:,} nodes that are connected in every layer"
        yield f"  --nodes core      analyses the {kept}"


def _sweep(analysis: Analysis) -> Parts:
    rows = [(f"{w:g}", *_cells(outcome)) for w, outcome in analysis.sweep.items()]
    if rows:
        yield Table(rows[:_SWEEP], ">><>", ("Coupling", "λ2", "Verdict", "Index"))
    if rows[_SWEEP:]:
        yield f"And {len(rows) - _SWEEP:,} more; {_ALL}."


def _pairs(analysis: Analysis) -> Parts:
    if len(analysis.layers) == 2:
        return
    ranked = sorted(analysis.pairs.items(), key=lambda item: -item[1].lambda2)
    rows = [(" + ".join(names), *_cells(pair)) for names, pair in ranked[:_PAIRS] if pair.lambda2]
    if rows:
        yield Table(rows, "<><>", ("Pair", "λ2", "Verdict", "Index"))
    if rest := Counter(pair.verdict for _, pair in ranked[len(rows) :]):
        tally = ", ".join(f"{count:,} {verdict}" for verdict, count in rest.items())
        yield f"{'The others' if rows else 'All'}: {tally}"


def _cells(outcome: Outcome) -> tuple[str, str, str]:
    return f"{outcome.lambda2:.6g}", outcome.verdict, percent(outcome.index)


def _notes(analysis: Analysis) -> Parts:
    multiplex = analysis.multiplex
    if len(directed := multiplex.directed_layers) == len(multiplex.layers):
        yield "Directed: mass flows along the arcs."
    elif directed:
        yield f"Directed in {some(directed)}, where mass flows along arcs; undirected elsewhere."
    else:
        yield "Undirected: every link runs both ways."
    if analysis.links.copies == "present":
        copies, size = sum(layer.nodes for layer in analysis.layers), len(multiplex.nodes)
        yield (
            f"A node is only in the layers where it has an edge: {copies:,} of "
            f"{size * len(analysis.layers):,} copies."
        )
        if absent := size - analysis.links.present(analysis.matrices).any(axis=0).sum():
            yield f"That leaves out {counted(absent, 'node')} without any edge."
    if analysis.links.topology in _TOPOLOGIES:
        yield _TOPOLOGIES[analysis.links.topology]
    notes = multiplex.notes
    if len(notes) > _NOTES:  # those on each file come first, and those on the whole last
        skipped = f"({len(notes) - _NOTES + 1:,} more notes; {_ALL})"
        notes = (*notes[:3], skipped, *notes[4 - _NOTES :])
    yield from notes


def _omitted(analysis: Analysis) -> Parts:
    for what, reason in analysis.omitted.items():
        yield f"{what.capitalize()}: {reason}."
