"""The fluid graph as GraphML. Loading a graph library would take longer than writing it."""

from pathlib import Path

import numpy as np
from scipy import sparse

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="r" for="node" attr.name="row" attr.type="long"/>
<key id="c" for="node" attr.name="community" attr.type="long"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="undirected">
"""
_NODE = '<node id="n{}"><data key="r">{}</data><data key="c">{}</data></node>\n'
_EDGE = '<edge source="n{}" target="n{}"><data key="w">{:.9g}</data></edge>\n'


def write_graph(path: Path, graph: sparse.csr_array, rows: np.ndarray, labels: np.ndarray) -> None:
    """Each node has its `row` and `community`, and each edge its `weight`."""
    edges = sparse.triu(graph, 1)
    with path.open("w", encoding="utf-8") as file:
        file.write(_HEAD)
        file.writelines(map(_NODE.format, range(len(rows)), rows.tolist(), labels.tolist()))
        file.writelines(map(_EDGE.format, *(x.tolist() for x in (*edges.coords, edges.data))))
        file.write("</graph>\n</graphml>\n")
