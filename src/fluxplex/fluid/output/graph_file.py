"""The fluid graph as GraphML."""

from pathlib import Path

import igraph
import numpy as np
from scipy import sparse


def write_graph(path: Path, graph: sparse.csr_array, rows: np.ndarray, labels: np.ndarray) -> None:
    """Each node has its `row` and `community`, and each edge its `weight`."""
    edges = sparse.triu(graph, 1)
    with path.open("wb") as file:
        igraph.Graph(
            len(rows),
            np.column_stack(edges.coords).tolist(),
            vertex_attrs={"row": rows.tolist(), "community": labels.tolist()},
            edge_attrs={"weight": edges.data.tolist()},
        ).write_graphml(file)
