"""The folder that a clustering leaves: tables, metrics, the graph and the figures."""

from pathlib import Path

import igraph
import numpy as np
from scipy import sparse

from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.neighbours import strongest_links
from fluxplex.fluid.output.figure import plot_communities, plot_map
from fluxplex.fluid.output.findings import FeatureFinding, describe, feature_findings, measure
from fluxplex.report.csv_file import write_csv
from fluxplex.report.wording import shown
from fluxplex.store.formats import write_json, write_text

FILES = ("communities.csv", "features.csv", "metrics.json", "report.txt")  # of every clustering


def describe_input(features: Features) -> str:
    rows, columns = features.cells.shape
    head = f"Read {rows:,} rows and {columns:,} features from {features.source}"
    return "\n".join(map(shown, [head, *(f"  {note}" for note in features.notes)]))


def write_communities(folder: Path, features: Features, clustering: Clustering) -> str:
    """Fill the folder with the clustering's files, and say what was found."""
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
    write_text(folder / "report.txt", f"{describe_input(features)}\n{found}\n")
    with (folder / "graph.graphml").open("wb") as file:
        _graph(clustering, labels).write_graphml(file)
    plot_communities(clustering, features.cells, features.names, folder / "communities.png")
    if features.image_shape:
        image = labels.reshape(features.image_shape).astype(np.int16)
        np.save(folder / "map.npy", image)
        plot_map(image, folder / "map.png")
    return found


def _graph(clustering: Clustering, labels: np.ndarray) -> igraph.Graph:
    edges = sparse.triu(strongest_links(clustering.flow.affinity), 1)
    rows = clustering.flow.rows
    return igraph.Graph(
        len(rows),
        np.column_stack(edges.coords).tolist(),
        vertex_attrs={"row": rows.tolist(), "community": labels[rows].tolist()},
        edge_attrs={"weight": edges.data.tolist()},
    )
