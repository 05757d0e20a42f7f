"""Store what `improve` found."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fluxplex.multiplex.advice.result import Advice, Bridge, Change
from fluxplex.multiplex.layout import layout
from fluxplex.multiplex.network import Multiplex
from fluxplex.multiplex.output.advice_figure import advice_caption, plot_advice
from fluxplex.multiplex.output.advice_report import advice_finding, advice_record, advice_sections
from fluxplex.report.csv_file import write_csv
from fluxplex.report.page import Page, Section, as_text
from fluxplex.spectral.connectivity import has_edge, sum_of
from fluxplex.store.formats import write_json, write_text
from fluxplex.store.report import write_page

FILES = ("metrics.json", "report.txt", "links.csv", "network.csv", "improvement.png")

_DRAWN_NODES = 3_000


def write_advice(folder: Path, title: str, advice: Advice, settings: Mapping[str, Any]) -> None:
    """Fill `folder` with `FILES`, the table of bridges if there are any, and the page."""
    write_csv(folder / "links.csv", _columns(Change, advice.links))
    if advice.bridges:
        names = ["; ".join(bridge.nodes) for bridge in advice.bridges]
        write_csv(folder / "bridges.csv", _columns(Bridge, advice.bridges) | {"nodes": names})
    write_csv(folder / "network.csv", edge_table(advice.multiplex))
    has_map = bool(advice.links) and len(advice.original.nodes) <= _DRAWN_NODES
    without = advice.multiplex if advice.goal == "remove" else advice.original  # which spreads them
    positions = layout(list(without.layers.values())) if has_map else None
    plot_advice(advice, positions, folder / "improvement.png")
    write_json(folder / "metrics.json", advice_record(advice, settings))
    sections = advice_sections(advice)
    write_text(folder / "report.txt", as_text(sections) + "\n")
    figures = {"improvement.png": advice_caption(advice, has_map).strip()}
    tags = {"verdict": advice.verdict_after, "goal": advice.goal}
    sections[0] = Section("", advice.notes)  # the page shows the finding by itself
    write_page(folder, Page(title, advice_finding(advice), sections, figures, tags))


def _columns(kind: type, rows: Sequence[object]) -> dict[str, object]:
    return {field.name: [getattr(row, field.name) for row in rows] for field in fields(kind)}


def edge_table(multiplex: Multiplex) -> dict[str, object]:
    """The multiplex as `read_multiplex` reads it back, with Gephi's column for direction.

    A node or a layer without edges is kept by a loop of weight 0.
    """
    matrices, parts = list(multiplex.layers.values()), []
    alone = np.flatnonzero(~has_edge(sum_of(matrices)))
    for place, (name, layer) in enumerate(multiplex.layers.items()):
        arcs, is_directed = layer.tocoo(), name in multiplex.directed_layers
        once = is_directed | (arcs.row < arcs.col)
        loops = alone if len(alone) and not place else np.zeros(int(not layer.nnz), int)
        source, target = (np.concatenate([end[once], loops]) for end in (arcs.row, arcs.col))
        weight = np.concatenate([arcs.data[once], np.zeros(len(loops))])
        kinds = (np.full(len(source), int(kind)) for kind in (place, is_directed))
        parts.append((source, target, weight, *kinds))
    source, target, weight, layer, direction = map(np.concatenate, zip(*parts, strict=True))
    nodes = pa.array(multiplex.nodes)
    return {
        "source": nodes.take(source),
        "target": nodes.take(target),
        "layer": pa.array(list(multiplex.layers)).take(layer),
        "weight": weight,
        "type": pa.array(["undirected", "directed"]).take(direction),
    }
