"""An analysis in words, and as a record for JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from fluxplex.multiplex.analysis import MAX_PAIRED_LAYERS, Analysis, Outcome
from fluxplex.report.wording import counted, shown, some

_NAMED = 20  # of a layer's cut-off nodes, in the record
_PAIRS_SHOWN = 15

_HEADLINES = {
    "faster": "Super-diffusive. The multiplex is {share} faster than its best layer, {best}.",
    "tie": "Super-diffusive, just. The multiplex is exactly as fast as its best layer, {best}.",
    "slower": "Not super-diffusive. The multiplex is {share} slower than its best layer, {best}.",
    "connects": "Super-diffusive, trivially. No layer connects all nodes, but together they do.",
    "disconnected": "Not super-diffusive. Even together, the layers do not connect all nodes.",
}


def as_record(analysis: Analysis) -> dict[str, Any]:
    """Plain data, with None where a number is undefined."""
    return {
        "nodes": len(analysis.multiplex.nodes),
        "layers": [vars(x) | {"cut_off": x.cut_off[:_NAMED]} for x in analysis.layers],
        "coupling": analysis.coupling,
        **{field.name: getattr(analysis, field.name) for field in fields(Outcome)},
        "onset_coupling": analysis.onset_coupling,
        "transition_coupling": analysis.transition_coupling,
        "limit": vars(analysis.limit),
        "components": analysis.components,
        "cut_off": analysis.cut_off,
        "pairs": [{"layers": names, **vars(pair)} for names, pair in analysis.pairs.items()],
        "notes": analysis.multiplex.notes,
    }


def as_text(analysis: Analysis) -> str:
    """The report that `fluxplex analyze` prints."""
    sections = (_verdict, _layers, _pairs, _disconnection, _notes)
    return "\n\n".join(filter(None, ("\n".join(section(analysis)) for section in sections)))


def _verdict(analysis: Analysis) -> Iterator[str]:
    best, limit = analysis.best_layer, analysis.limit
    headline = _HEADLINES[analysis.verdict]
    yield f"Verdict: {analysis.verdict}"
    yield headline.format(share=_percent(analysis.index).lstrip("+-"), best=shown(best.name))
    yield ""
    rows = [("λ2 at strong coupling", f"{limit.lambda2:.6g}")]
    if analysis.coupling:
        rows = [
            (f"λ2 at coupling {analysis.coupling:g}", f"{analysis.lambda2:.6g}"),
            ("λ2 at strong coupling", f"{limit.lambda2:.6g} ({limit.verdict})"),
        ]
    rows.append(("λ2 of the best layer", f"{best.lambda2:.6g}"))
    if analysis.index is not None:
        rows.append(("Index, (λ2 - best) / best", f"{analysis.index:.6g}"))
    if analysis.onset_coupling:
        rows.append(("Super-diffusion begins", f"at coupling {analysis.onset_coupling:.6g}"))
    elif limit.verdict == "connects":
        rows.append(("Super-diffusion begins", "at any coupling above 0"))
    if analysis.transition_coupling:
        rows.append(("Structural transition", f"at coupling {analysis.transition_coupling:.6g}"))
    yield from _table(rows, "<<")


def _layers(analysis: Analysis) -> Iterator[str]:
    multiplex = analysis.multiplex
    kind = "weighted" if multiplex.is_weighted else "unweighted"
    yield f"{len(multiplex.nodes):,} nodes in {len(multiplex.layers):,} {kind} layers"
    rows = [
        (x.name, f"{x.edges:,}", f"{x.components:,}", f"{x.lambda2:.6g}", some(x.cut_off, 3))
        for x in analysis.layers
    ]
    last = "Outside its largest component" if any(x.cut_off for x in analysis.layers) else ""
    yield from _table([("Layer", "Edges", "Components", "λ2", last), *rows], "<>>><")


def _pairs(analysis: Analysis) -> Iterator[str]:
    if len(analysis.layers) == 2:
        return
    if not analysis.pairs:
        yield f"Pairs are compared for up to {MAX_PAIRED_LAYERS} layers; pick some with --layers."
        return
    ranked = sorted(analysis.pairs.items(), key=lambda item: -item[1].lambda2)
    listed = [(names, pair) for names, pair in ranked[:_PAIRS_SHOWN] if pair.lambda2]
    rows = [(" + ".join(n), f"{x.lambda2:.6g}", x.verdict, _percent(x.index)) for n, x in listed]
    yield "Pairs of layers"
    if rows:
        yield from _table([("Pair", "λ2", "Verdict", "Index"), *rows], "<><>")
    if rest := Counter(pair.verdict for _, pair in ranked[len(listed) :]):
        tally = ", ".join(f"{count:,} {verdict}" for verdict, count in rest.items())
        yield f"  {'The others' if rows else 'All'}: {tally}"


def _disconnection(analysis: Analysis) -> Iterator[str]:
    if analysis.cut_off:
        outside = counted(len(analysis.cut_off), "node")
        yield f"No layer links {outside} to the rest: {shown(some(analysis.cut_off, 10))}"
        yield "  --nodes largest   analyses the largest component of the layers together"
    elif any(layer.cut_off for layer in analysis.layers):
        yield "A disconnected layer has λ2 = 0, however fast its parts are."
    else:
        return
    yield "  --nodes core      analyses the nodes that are connected in every layer"


def _notes(analysis: Analysis) -> Iterator[str]:
    if analysis.multiplex.notes:
        yield "How it was read"
        yield from (f"  {shown(note)}" for note in analysis.multiplex.notes)


def _percent(index: float | None) -> str:
    return "" if index is None else f"{index:+.1%}" if abs(index) > 1e-3 else f"{100 * index:+.2g}%"


def _table(rows: Sequence[Sequence[str]], alignment: str) -> Iterator[str]:
    rows = [[shown(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, alignment, widths, strict=True)
        yield "".join(f"  {cell:{side}{width}}" for cell, side, width in cells).rstrip()
