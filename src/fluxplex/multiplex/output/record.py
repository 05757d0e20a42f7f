"""An analysis as plain data, for JSON."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.output.null_report import null_record
from fluxplex.multiplex.verdict import Outcome
from fluxplex.store.formats import Format

ANALYSIS = Format("network analysis", 1)

_NAMED = 20  # of a layer's cut-off nodes, the bottleneck's nodes, and links


def stamped(analysis: Analysis, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The record, with its format's version and the settings that made it."""
    return as_record(analysis) | ANALYSIS.stamp({**settings, "coupling": analysis.coupling})


def as_record(analysis: Analysis) -> dict[str, Any]:
    """With None where a number is undefined."""
    present, other = analysis.present, analysis.other_reading
    ranges = analysis.faster_couplings or ()
    record = {
        "nodes": len(analysis.multiplex.nodes),
        "layers": [vars(x) | {"cut_off": x.cut_off[:_NAMED]} for x in analysis.layers],
        "directed": analysis.directed,
        "coupling": analysis.coupling,
        "topology": analysis.links.topology,
        "copies": analysis.links.copies,
        **_outcome(analysis),
        "onset_coupling": analysis.onset_coupling,
        "transition_coupling": analysis.transition_coupling,
        "best_coupling": analysis.best_coupling,
        "best_lambda2": analysis.best_lambda2,
        "faster_couplings": [[low, high if high < math.inf else None] for low, high in ranges],
        "limit": _outcome(analysis.limit),
        "sweep": [{"coupling": w, **_outcome(x)} for w, x in analysis.sweep.items()],
        "components": analysis.components,
        "cut_off": analysis.cut_off,
        "traps": analysis.traps,
        "pairs": [{"layers": names, **_outcome(pair)} for names, pair in analysis.pairs.items()],
        "present": present
        and _outcome(present) | {"layer_lambda2": [layer.lambda2 for layer in present.layers]},
        "other_reading": other and {"directed": not analysis.directed, **_outcome(other)},
        **_why(analysis),
        "null_test": analysis.null_test and null_record(analysis.null_test),
        "notes": analysis.multiplex.notes,
    }
    return record | {"omitted": dict(analysis.omitted)}


def _outcome(outcome: Outcome) -> dict[str, Any]:
    return {field.name: getattr(outcome, field.name) for field in fields(Outcome)}


def _why(analysis: Analysis) -> dict[str, Any]:
    multiplicity = analysis.mode.multiplicity if analysis.mode else None
    if not (found := analysis.bottleneck):
        return {
            "multiplicity": multiplicity,
            "bottleneck": [],
            "key_links": [],
            "contributions": {},
        }
    nodes, layers = analysis.multiplex.nodes, list(analysis.multiplex.layers)
    links = zip(*(column[:_NAMED].tolist() for column in found.links), strict=True)
    return {
        "multiplicity": multiplicity,
        "bottleneck": [
            {"node": nodes[i], "share": float(found.shares[i])} for i in found.ranking[:_NAMED]
        ],
        "key_links": [
            {"layer": layers[layer], "source": nodes[i], "target": nodes[j], "weight": weight}
            | {"sensitivity": sensitivity, "share": share}
            for layer, i, j, weight, sensitivity, share in links
        ],
        "contributions": dict(zip(layers, found.contributions.tolist(), strict=True)),
    }
