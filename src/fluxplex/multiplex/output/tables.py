"""The tables of an analysis: λ2 against the coupling, and its nodes, links and layers."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.bottleneck import Bottleneck
from fluxplex.multiplex.traces import Curve
from fluxplex.report.csv_file import write_csv

Columns = Mapping[str, object]


def write_tables(folder: Path, analysis: Analysis, curve: Curve) -> None:
    write_csv(folder / "coupling.csv", _couplings(analysis, curve))
    write_csv(folder / "nodes.csv", _nodes(analysis))
    write_csv(folder / "layers.csv", _layers(analysis))
    if analysis.bottleneck:
        write_csv(folder / "links.csv", _links(analysis, analysis.bottleneck))


def _couplings(analysis: Analysis, curve: Curve) -> Columns:
    """The drawn curve, with solved values in place of its estimates, and last the limit."""
    exact = {coupling: outcome.lambda2 for coupling, outcome in analysis.sweep.items()}
    exact |= {analysis.links.strength: analysis.lambda2, np.inf: analysis.limit.lambda2}
    points = dict(sorted((dict(zip(*curve, strict=True)) | exact).items()))
    is_solved = analysis.directed or not analysis.lambda2
    return {
        "coupling": list(points),
        "lambda2": list(points.values()),
        "exact": [is_solved or coupling in exact for coupling in points],
    }


def _nodes(analysis: Analysis) -> Columns:
    nodes, present = analysis.multiplex.nodes, analysis.links.present(analysis.matrices)
    columns: dict[str, object] = {"node": nodes}
    for title, names in (("cut_off", set(analysis.cut_off)), ("trap", set(analysis.traps))):
        if names:
            columns[title] = [node in names for node in nodes]
    if found := analysis.bottleneck:
        columns["share"] = found.shares
        if found.side is not None:
            columns["side"] = found.side.astype(int)
    if (vector := analysis.fiedler_vector) is not None:
        parts = {"fiedler": vector.real} | ({"imaginary": vector.imag} if vector.imag.any() else {})
        for title, values in parts.items():
            for layer, row, exists in zip(analysis.layers, values, present, strict=True):
                columns[f"{title}_{layer.name}"] = pa.array(row, mask=~exists)
    return columns


def _layers(analysis: Analysis) -> Columns:
    layers, found, size = analysis.layers, analysis.bottleneck, len(analysis.multiplex.nodes)
    without = (analysis.without.get(layer.name) for layer in layers)
    names = "directed", "rate", "edges", "nodes", "components", "lambda2"
    return {
        "layer": [layer.name for layer in layers],
        **{name: [getattr(layer, name) for layer in layers] for name in names},
        "coverage": [layer.nodes / size for layer in layers],
        "share": found.contributions if found else [None] * len(layers),
        "lambda2_without": [outcome and outcome.lambda2 for outcome in without],
    }


def _links(analysis: Analysis, found: Bottleneck) -> Columns:
    links, nodes = found.links, pa.array(analysis.multiplex.nodes)
    columns = links._asdict() | {
        "layer": pa.array(list(analysis.multiplex.layers)).take(links.layer),
        "source": nodes.take(links.source),
        "target": nodes.take(links.target),
    }
    if found.side is not None:
        columns["crosses"] = found.side[links.source] != found.side[links.target]
    return columns
