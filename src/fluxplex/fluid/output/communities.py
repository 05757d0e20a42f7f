"""The folder that a clustering leaves: tables, maps, the model, the graph, figures and a report."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fluxplex.fluid.assignment import classes_in_use, fit_assigner, gathered, rows_to_label
from fluxplex.fluid.inputs.features import Features, naming
from fluxplex.fluid.layout import graph_layout
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.neighbours import strongest_links
from fluxplex.fluid.output import findings, fit_findings
from fluxplex.fluid.output.answers import Tally, community_column, place_names, places
from fluxplex.fluid.output.choices import workings_picture
from fluxplex.fluid.output.drawing import Drawings
from fluxplex.fluid.output.folder import draw_data, write_report, write_rows
from fluxplex.fluid.output.graph_file import write_graph
from fluxplex.fluid.output.pictures import View
from fluxplex.fluid.output.row_files import beside
from fluxplex.fluid.saved import MODEL_FILE, SavedModel, write_model
from fluxplex.report.csv_file import write_csv
from fluxplex.report.page import Page, Section
from fluxplex.report.wording import counted, some


def known_classes(features: Features) -> tuple[list[Any] | None, np.ndarray | None]:
    """The known classes, as numbers if all are whole ones, and each row's place among them."""
    if not features.known:
        return None, None
    names: list[Any] = features.class_names(features.known)
    if all(x.isdecimal() and len(x) < 10 and x == str(int(x)) for x in names):
        names = list(map(int, names))
    with naming(features):
        return classes_in_use(names, features.classes(features.known))


def write_communities(
    folder: Path,
    features: Features,
    clustering: Clustering,
    settings: Mapping[str, Any],
    strips: Iterable[Features],
    drawings: Drawings,
) -> str:
    """Fill the folder with the clustering's files, and say what was found.

    Args:
        strips: The whole scene. It is read only if `features` is a sample of it.
    """
    classes, known = known_classes(features)
    with naming(features):
        assigner = fit_assigner(clustering, features.cells, features.columns(), known)
    tally, cells = Tally(assigner, classes), features.cells
    if features.scene and features.scene.is_sample:
        parts: Any = ((strip, assigner.blocks(strip.cells)) for strip in strips)
    else:
        parts = [(features, assigner.fitted_blocks(cells, clustering))]
    write_rows(folder, parts, tally, drawings)
    graph, flow = strongest_links(clustering.flow.affinity), clustering.flow
    view = View(graph_layout(graph, flow.landmarks.points, 2, 0), assigner.labels, "layout")
    draw_data(folder, features, tally, view, drawings)
    drawings.add(folder / "method.png", workings_picture(features, tally, clustering))

    labels = gathered(map(assigner.predict, assigner.fitted_blocks(cells, clustering)), len(cells))
    model = SavedModel.of(clustering, assigner, tally.profiles, features.recipe, settings, classes)
    write_model(folder / MODEL_FILE, model)
    write_graph(folder / "graph.graphml", graph, flow.rows, labels[flow.rows])
    table = fit_findings.feature_table(features, clustering, tally)
    write_csv(folder / "features.csv", table)
    write_csv(folder / "levels.csv", levels := fit_findings.level_table(clustering))
    lines = []
    if known is not None:
        rows = rows_to_label(assigner, clustering, known)
        _write_label_next(folder / "label_next.csv", features, rows, labels[rows], tally)
        which = some(place_names(features, rows), 5)
        lines += [f"Most worth labelling next (label_next.csv): {which}"] * bool(which)

    metrics = findings.measure(tally) | fit_findings.measure_fit(features, clustering, labels)
    lines += fit_findings.feature_lines(table, clustering)
    sections = [
        findings.community_section(features, tally),
        Section("Rows and cells", [*findings.cell_lines(features, tally, metrics), *lines]),
        findings.score_section(features, tally, metrics),
        fit_findings.level_section(levels, "levels.tif" if features.scene else "level_labels.csv"),
        findings.input_section(features, tally.rows),
    ]
    rivals = fit_findings.rival_sentence(clustering, settings["clusters"] != "auto")
    finding = _finding(tally, findings.noun_of(features), metrics, "" if classes else rivals)
    tags = {"verdict": findings.groups_of(tally), "model": settings["method"]}
    page = Page(features.source, finding, sections, drawings.finish(), tags)
    return write_report(folder, page, metrics)


def _finding(tally: Tally, noun: str, metrics: dict[str, Any], rivals: str) -> str:
    k = len(tally.names)
    *larger, last = (f"{size:,}" for size in tally.sizes)
    sizes = f"{', '.join(larger)} and " * bool(larger) + last
    sizes = sizes if k <= 12 else f"{tally.sizes.min():,} to {tally.sizes.max():,}"
    found = f"Found {findings.groups_of(tally)}"
    if tally.classes:
        found = f"Spread {counted(tally.given, 'known label')} into {k} classes"
    sentences = (f"{found}, of {sizes} {noun}s", rivals, findings.score_sentence(metrics, noun))
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def _write_label_next(
    path: Path, features: Features, rows: np.ndarray, labels: np.ndarray, tally: Tally
) -> None:
    where = places(features, rows)
    inputs = where.get("first_row", rows)
    if features.scene and (transform := features.scene.transform):
        centres = [where["pixel_column"] + 0.5, where["pixel_row"] + 0.5, np.ones(len(rows))]
        where |= dict(zip("xy", np.reshape(transform[:6], (2, 3)) @ centres, strict=True))
    carried = {name: cells.take(inputs) for name, cells in features.carried.items()}
    write_csv(path, beside(where | {"community": community_column(labels, tally)}, carried))
