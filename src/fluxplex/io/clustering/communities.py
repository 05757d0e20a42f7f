"""The folder that a clustering leaves: tables, metrics, the graph and the figures."""

from collections.abc import Mapping
from pathlib import Path

import igraph
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from scipy import sparse

from fluxplex.fluid.findings import FeatureFinding, describe, feature_findings, measure
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.neighbours import strongest_links
from fluxplex.io.clustering.features import Features
from fluxplex.io.stored import write_json
from fluxplex.plots.communities import plot_communities, plot_map

FILES = (
    "communities.csv",
    "features.csv",
    "metrics.json",
    "graph.graphml",
    "communities.png",
    "map.npy",
    "map.png",
    "report.txt",
    "settings.json",
)


def describe_input(features: Features) -> str:
    rows, columns = features.cells.shape
    head = f"Read {rows:,} rows and {columns:,} features from {features.source}"
    return "\n".join([head, *(f"  {note}" for note in features.notes)])


def write_communities(folder: Path, features: Features, clustering: Clustering) -> str:
    """Fill the folder with all of `FILES` but the settings, and say what was found."""
    labels = clustering.labels
    findings = feature_findings(clustering, features.cells, features.names)
    classes = features.classes() if features.label else None
    metrics = measure(clustering, findings, features.cells, classes)
    found = "\n".join(describe(clustering, findings, metrics))

    carried = {
        f"{name} (input)" if name == "community" else name: column
        for name, column in features.carried.items()
    }
    write_csv(folder / "communities.csv", {"community": labels, **carried})
    columns = zip(FeatureFinding._fields, zip(*findings, strict=True), strict=True)
    write_csv(folder / "features.csv", dict(columns))
    write_json(folder / "metrics.json", metrics)
    (folder / "report.txt").write_text(f"{describe_input(features)}\n{found}\n", encoding="utf-8")
    _graph(clustering, labels).write_graphml(str(folder / "graph.graphml"))
    plot_communities(clustering, features.cells, features.names, folder / "communities.png")
    if features.image_shape:
        image = labels.reshape(features.image_shape).astype(np.int16)
        np.save(folder / "map.npy", image)
        plot_map(image, folder / "map.png")
    return found


def write_csv(path: Path, columns: Mapping[str, object]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = pa.table(dict(columns))
    cells = [_as_text(column) if column.type == pa.string() else column for column in table.columns]
    csv.write_csv(pa.table(cells, _as_text(pa.array(table.column_names)).tolist()), path)


def _as_text(words: pa.ChunkedArray) -> pa.ChunkedArray:
    formula = r"^([=@\t\r]|[-+].*[^-+\d.,eE\s])"  # not a signed number
    return pc.replace_substring_regex(words, formula, r"'\1")


def _graph(clustering: Clustering, labels: np.ndarray) -> igraph.Graph:
    edges = sparse.triu(strongest_links(clustering.flow.affinity), 1)
    rows = clustering.flow.nodes
    return igraph.Graph(
        len(rows),
        np.column_stack(edges.coords).tolist(),
        vertex_attrs={"row": rows.tolist(), "community": labels[rows].tolist()},
        edge_attrs={"weight": edges.data.tolist()},
    )
