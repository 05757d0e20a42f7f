"""The bottleneck in words."""

from collections.abc import Iterator

import numpy as np

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.bottleneck import Bottleneck
from fluxplex.report.page import Table
from fluxplex.report.wording import counted, some

_FEW, _LINKS, _LAYERS = 5, 5, 5  # nodes named, links listed, and layers listed


def why(analysis: Analysis) -> Iterator[str | Table]:
    """The nodes that carry the slowest mode, or its two sides, and the links that set λ2."""
    if not (found := analysis.bottleneck) or not analysis.mode:
        return
    if found.coupling_share > 1 - 1e-6:
        yield "The coupling is the bottleneck: the slowest mode only tells the layers apart."
        yield "No link within a layer changes λ2; a stronger coupling does."
        return
    if found.coupling_share > 0.5:
        yield f"The coupling sets {found.coupling_share:.0%} of λ2, more than all layers together."
    yield _carriers(analysis, found)
    if (count := analysis.mode.multiplicity) > 1:
        yield f"λ2 occurs {count:,} times, so the figures here are means over its modes."
        if not analysis.directed:
            yield f"It takes at least {count:,} new or stronger links to raise it."
    if found.side is not None and (size := found.side.sum()) > 1:
        names = [analysis.multiplex.nodes[i] for i in found.ranking[found.side[found.ranking]][:3]]
        yield (f"It sets {size:,} nodes, among them {some(names)}, against the rest.")
        ends = [_link(analysis, found, place) for place in found.crossing[:3]]
        more = f" and {len(found.crossing) - 3:,} more" * (len(found.crossing) > 3)
        crossing = counted(len(found.crossing), "link")
        yield f"The two sides are joined by {crossing}: {', '.join(ends)}{more}"
    yield _links(analysis, found)
    yield f"Shares of λ2: {_contributions(analysis, found)}"
    if analysis.verdict in ("slower", "tie"):
        yield "`fluxplex improve --until-faster` looks for links that would make it faster."


def _percent(share: float) -> str:
    return f"{100 * share:.1g}%" if 1e-6 < abs(share) < 1e-3 else f"{share:z.1%}"


def _carriers(analysis: Analysis, found: Bottleneck) -> str:
    nodes, carriers = analysis.multiplex.nodes, found.carriers()
    if np.ptp(found.shares) < 1e-4 * found.shares.max():
        return "All nodes carry the slowest mode equally."
    named = ", ".join(f"{nodes[i]} ({_percent(found.shares[i])})" for i in carriers[:_FEW])
    verb = "carries" if len(carriers) == 1 else "carry"
    held = f"{counted(len(carriers), 'node')} {verb} {found.shares[carriers].sum():.0%}"
    return f"{held} of the slowest mode{', first' * (len(carriers) > _FEW)}: {named}"


def _link(analysis: Analysis, found: Bottleneck, place: np.intp) -> str:
    layer, source, target = (column[place] for column in found.links[:3])
    nodes = analysis.multiplex.nodes
    return f"{nodes[source]} {'→' if analysis.layers[layer].directed else '-'} {nodes[target]}"


def _links(analysis: Analysis, found: Bottleneck) -> Table:
    rows = []
    for place in np.flatnonzero(abs(found.links.share[:_LINKS]) > 1e-9):
        layer, *_, sensitivity, share = (column[place] for column in found.links)
        link, name = _link(analysis, found, place), analysis.layers[layer].name
        rows.append((link, name, f"{sensitivity:.4g}", _percent(share)))
    return Table(rows, "<<>>", ("Link", "Layer", "∂λ2/∂weight", "Share of λ2"))


def _contributions(analysis: Analysis, found: Bottleneck) -> str:
    order = np.argsort(-abs(found.contributions).round(9), kind="stable")
    shares = [(analysis.layers[i].name, found.contributions[i]) for i in order[:_LAYERS]]
    if len(rest := order[_LAYERS:]):
        shares.append((counted(len(rest), "more layer"), found.contributions[rest].sum()))
    if analysis.coupling:
        shares.append(("the coupling", found.coupling_share))
    return ", ".join(f"{name} {_percent(share)}" for name, share in shares)
