"""Files as other tools write them: each gives the network that was meant, or names its fault."""

import gzip
import io
import json
import re
import shlex
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from fluxplex import InputError, read_multiplex

NODES = ["Oslo", "Bergen", "New York", "Ås"]
ROAD = np.array([[0, 2, 0, 0.5], [2, 0, 1, 0], [0, 1, 0, 0], [0.5, 0, 0, 0]])
FERRY = np.array([[0, 0, 3, 0], [1, 0, 0, 0], [0, 0, 0, 4], [0, 1.5, 0, 0]])  # directed


@pytest.fixture
def files(tmp_path):
    """Write each text under its name, where ``a_csv`` stands for ``a.csv``."""

    def write(**texts):
        paths = [tmp_path / ".".join(name.rsplit("_", 1)) for name in texts]
        for path, text in zip(paths, texts.values(), strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return paths

    return write


def links(multiplex):
    """``{"x": "a-b a>c*2"}``: each layer's edges and arcs, with any weight other than 1."""
    found = {}
    for name, layer in multiplex.layers.items():
        arcs = {(multiplex.nodes[a], multiplex.nodes[b]): w for (a, b), w in layer.todok().items()}
        words = [
            f"{a}{'-' if arcs.get((b, a)) == w else '>'}{b}{'' if w == 1 else f'*{w:g}'}"
            for (a, b), w in sorted(arcs.items())
            if a < b or arcs.get((b, a)) != w
        ]
        found[name] = " ".join(words)
    return found


def assert_road_and_ferry(multiplex, nodes=NODES):
    assert sorted(multiplex.nodes) == sorted(nodes)
    order = [multiplex.nodes.index(node) for node in nodes]
    found = [layer.toarray()[np.ix_(order, order)] for layer in multiplex.layers.values()]
    np.testing.assert_array_equal(found, [ROAD, FERRY])


def frame(matrix, labels=NODES):
    return pd.DataFrame(matrix, labels, labels)


def graph(matrix):
    kind = nx.Graph if (matrix == matrix.T).all() else nx.DiGraph
    return nx.from_numpy_array(matrix, create_using=kind, nodelist=NODES)


def as_r_writes(matrix, path):
    rows = [f'"{x}" ' + " ".join(map(str, row)) for x, row in zip(NODES, matrix, strict=True)]
    path.write_text("\n".join(['"Oslo" "Bergen" "New.York" "Ås"', *rows]), encoding="utf-8")


def as_json(convert):
    return lambda matrix, path: path.write_text(json.dumps(convert(graph(matrix))))


FROM_0, FROM_1 = list("0123"), list("1234")
WRITERS = {
    "labelled.csv": (lambda m, p: frame(m).to_csv(p), NODES),
    "corner.csv": (lambda m, p: frame(m).to_csv(p, index_label="from/to"), NODES),
    "reordered.csv": (lambda m, p: frame(m).iloc[::-1].to_csv(p, sep=";", decimal=","), NODES),
    "header.csv": (lambda m, p: frame(m).to_csv(p, index=False), NODES),
    "side.tsv": (lambda m, p: frame(m).to_csv(p, header=False, sep="\t"), NODES),
    "blanks.csv": (lambda m, p: frame(m).replace(0, np.nan).to_csv(p), NODES),
    "default.csv": (lambda m, p: pd.DataFrame(m).to_csv(p), FROM_0),
    "default_header.csv": (lambda m, p: pd.DataFrame(m).to_csv(p, index=False), FROM_0),
    "numbers.csv": (lambda m, p: frame(m, [40, 7, 12, 9]).to_csv(p), ["40", "7", "12", "9"]),
    "bare.txt": (lambda m, p: np.savetxt(p, m), FROM_1),
    "bare.adj": (lambda m, p: np.savetxt(p, m, "%g"), FROM_1),
    "r.txt": (as_r_writes, NODES),
    "sheet.xlsx": (lambda m, p: frame(m).to_excel(p), NODES),
    "sparse.mtx": (lambda m, p: scipy.io.mmwrite(p, sparse.coo_array(m)), FROM_1),
    "dense.mtx": (lambda m, p: scipy.io.mmwrite(p, m), FROM_1),
    "sparse.npz": (lambda m, p: sparse.save_npz(p, sparse.csr_array(m)), FROM_0),
    "dense.npy": (lambda m, p: np.save(p, m), FROM_0),
    "sparse.mat": (lambda m, p: scipy.io.savemat(p, {"A": sparse.csc_array(m), "n": 4}), FROM_1),
    "struct.mat": (lambda m, p: scipy.io.savemat(p, {"P": {"A": m, "title": "t"}}), FROM_1),
    "n.gexf": (lambda m, p: nx.write_gexf(graph(m), p), NODES),
    "n.graphml": (lambda m, p: nx.write_graphml(graph(m), p), NODES),
    "misnamed.gml": (lambda m, p: nx.write_graphml(graph(m), p), NODES),
    "n.gml": (lambda m, p: nx.write_gml(graph(m), p), NODES),
    "n.net": (lambda m, p: nx.write_pajek(graph(m), p), NODES),
    "links.json": (as_json(lambda g: nx.node_link_data(g, edges="links")), NODES),
    "edges.txt": (as_json(lambda g: nx.node_link_data(g, edges="edges")), NODES),
    "adjacency.json": (as_json(nx.adjacency_data), NODES),
    "cytoscape.cyjs": (as_json(nx.cytoscape_data), NODES),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_a_layer_keeps_weights_and_direction(tmp_path, name):
    write, nodes = WRITERS[name]
    paths = [tmp_path / f"{layer}_{name}" for layer in ("road", "ferry")]
    write(ROAD, paths[0])
    write(FERRY, paths[1])
    assert_road_and_ferry(read_multiplex(paths), nodes)
    assert not read_multiplex(paths, undirected=True).directed


def cells(*items):
    array = np.empty(len(items), object)
    array[:] = items
    return array


def as_workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Survey of 2024": ["by post"]}).to_excel(book, sheet_name="About")
        frame(ROAD).to_excel(book, sheet_name="road")
        arcs = nx.to_pandas_edgelist(graph(FERRY)).assign(Type="Directed")
        arcs.to_excel(book, sheet_name="ferry", index=False)


@pytest.mark.parametrize(
    ("name", "write", "layers"),
    [
        ("n.npz", lambda p: np.savez(p, road=ROAD, ferry=FERRY, names=NODES), ["road", "ferry"]),
        ("n.npz", lambda p: np.savez(p, A=[ROAD, FERRY], v=NODES, kinds=["r", "f"]), ["r", "f"]),
        ("n.mat", lambda p: scipy.io.savemat(p, {"r": ROAD, "f": FERRY, "v": NODES}), ["r", "f"]),
        (
            "n.mat",
            lambda p: scipy.io.savemat(p, {"A": np.dstack([ROAD, FERRY]), "v": cells(*NODES)}),
            ["A 1", "A 2"],
        ),
        (
            "n.mat",
            lambda p: scipy.io.savemat(p, {"A": cells(sparse.csc_array(ROAD), FERRY), "v": NODES}),
            ["A{1}", "A{2}"],
        ),
        ("n.xlsx", as_workbook, ["road", "ferry"]),
    ],
)
def test_several_matrices_in_one_file(tmp_path, name, write, layers):
    write(tmp_path / name)
    assert_road_and_ferry(multiplex := read_multiplex(tmp_path / name))
    assert list(multiplex.layers) == layers


def test_matrices_without_labels_are_matched_by_position(tmp_path):
    scipy.io.mmwrite(tmp_path / "road.mtx", ROAD)
    np.save(tmp_path / "ferry.npy", FERRY)
    assert_road_and_ferry(read_multiplex(tmp_path / "road.mtx", tmp_path / "ferry.npy"), FROM_0)
    np.save(tmp_path / "small.npy", ROAD[:3, :3])
    with pytest.raises(InputError, match=r"has 3 rows .* has 4"):
        read_multiplex(tmp_path / "road.mtx", tmp_path / "small.npy")
    frame(FERRY).to_csv(tmp_path / "named.csv")
    with pytest.raises(InputError, match="give labels in all files or in none"):
        read_multiplex(tmp_path / "road.mtx", tmp_path / "named.csv")


def graphml(body, keys="", default="undirected", first='<?xml version="1.0"?>'):
    spaces = 'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml"'
    return f'{first}<graphml {spaces}>{keys}<graph edgedefault="{default}">{body}</graph></graphml>'


def edge(source, target, more="", inside=""):
    return f'<edge source="{source}" target="{target}" {more}>{inside}</edge>'


def yed(labels, *edges):
    drawn = '<data key="g"><y:ShapeNode><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data>'
    heads = '<data key="e"><y:Line><y:Arrows source="{}" target="{}"/></y:Line></data>'
    body = [f'<node id="n{at}">{drawn.format(x)}</node>' for at, x in enumerate(labels)]
    body += [edge(f"n{a}", f"n{b}", inside=heads.format(*ends)) for a, b, *ends in edges]
    return graphml("".join(body), '<key id="g" for="node" yfiles.type="nodegraphics"/>', "directed")


def multinet_graphml(nodes, *edges):
    keys = (
        '<key id="v" attr.name="name"/><key id="t" attr.name="e_type"/><key id="x"/><key id="y"/>'
    )
    keys += '<key id="w" for="edge" attr.name="x-x: Weight"/>'
    data = '<data key="t">{}</data>'
    weights = {"x": '<data key="w">3</data>', "x-x": '<data key="w">3</data>'}
    body = [edge(a, b, inside=data.format(kind) + weights.get(kind, "")) for a, b, kind in edges]
    return graphml(nodes + "".join(body), keys)


Y = "from,to\nc,a\n"  # a second layer
XY = {"x": "a-b b-c", "y": "a-c"}
ABC = '<node id="a"/><node id="b"/><node id="c"/>'
VERTICES = "*Vertices 3\n1 a\n2 b\n3 c\n"
MERGED = "".join(
    f'<node id="0x{x}"><data key="v">{x}</data><data key="x">T</data><data key="y">T</data></node>'
    for x in "abc"
)
APART = "".join(
    f'<node id="{x}:{z}"><data key="v">{x}:{z}</data></node>' for x in "abc" for z in "xy"
)
GEXF = """<gexf xmlns="http://gexf.net/1.3"><graph defaultedgetype="directed">
<nodes><node id="9" label="team"><nodes><node id="0" label="a"/></nodes></node>
<node id="1" label="b"/><node id="2" label="c"/></nodes>
<edges><edge id="0" source="0" target="1" kind="x" weight="2"/>
<edge id="1" source="1" target="2" kind="x" type="undirected"/>
<edge id="2" source="2" target="0" kind="y" type="mutual"/></edges></graph></gexf>"""

READ = {
    # Headers and columns
    "long names": ({"n_csv": "Source Node ID,targetNodeId,Layer Name\na,b,x\nb,c,x\nc,a,y"}, XY),
    "any noun": ({"n_csv": "to_stop,from_stop,mode\na,b,x\nb,c,x\nc,a,y"}, XY),
    "numbered ends": ({"x_tsv": "gene1\tgene2\tscore\na\tb\t9\nb\tc\t8\n", "y_csv": Y}, XY),
    "ids, not their traits": (
        {"n_csv": "src_zone,src_id,dst_zone,dst_id,layer\np,a,p,b,x\np,b,q,c,x\nq,c,p,a,y"},
        XY,
    ),
    "counts are weights": (
        {"n_csv": "from,to,year,Freq\na,b,1,2\nb,c,1,1\nc,a,2,2"},
        {"1": "a-b*2 b-c", "2": "a-c*2"},
    ),
    "a weight before a count": (
        {"x_csv": "from,to,n,link_weight\na,b,7,1\nb,c,8,1", "y_csv": Y},
        XY,
    ),
    "nodes called as a header": (
        {"x_txt": "node1 node2\nnode2 node3\n", "y_txt": "node3 node1\n"},
        {"x": "node1-node2 node2-node3", "y": "node1-node3"},
    ),
    "five columns": ({"n_txt": "a x b x 1\nb x c x 1\na x a y 5\nc y a y 1"}, XY),
    "five columns, layer first": ({"n_csv": "x,a,x,b,1\nx,b,x,c,1\nx,a,y,a,5\ny,c,y,a,1"}, XY),
    "Gephi's Type": (
        {"n_csv": "Source,Target,Type,Kind\na,b,Directed,x\nb,c,Undirected,x\nc,a,Undirected,y"},
        {"x": "a>b b-c", "y": "a-c"},
    ),
    "half a matrix": ({"x_csv": ",a,b,c\na,-,1,0\nb,,-,1\nc,,,-\n", "y_csv": Y}, XY),
    "networkx's list": (
        {
            "n_edgelist": "# made by hand\na b {'layer': 'x', 'weight': np.float64(2.0)}\n"
            "b #c {'layer': 'x'}\n# a b {}\n#c a {'layer': 'y', 'seen': True}"
        },
        {"x": "#c-b a-b*2", "y": "#c-a"},
    ),
    "networkx's list with tabs": (
        {"x_txt": "a a\tb\t{}\n", "y_txt": "(0, 1) (1, 1) {}\n(0, 1) (0, 0) {}"},
        {"x": "a a-b", "y": "(0, 0)-(0, 1) (0, 1)-(1, 1)"},
    ),
    # Side files
    "stray quotes": (
        {
            "n_edges": "1 1 2 1\n1 2 3 1\n2 3 1 1",
            "n_nodes_txt": 'nodeID nodeLabel\n1 "a\n2 b"\n3 "c d"',
        },
        {"1": '"a-b" b"-c d', "2": '"a-c d'},
    ),
    # GraphML and GEXF
    "a default for all": (
        {
            "x_graphml": graphml(
                ABC + edge("a", "b") + edge("b", "c", inside='<data key="w">1</data>'),
                '<key id="w" attr.name="weight"><default>4</default></key>',
            ),
            "y_csv": Y,
        },
        {"x": "a-b*4 b-c", "y": "a-c"},
    ),
    "groups and mixed directions": (
        {
            "x_graphml": graphml(
                edge("a", "c") + '<node id="team"><graph edgedefault="undirected"><node id="a"/>'
                f'<node id="b"/>{edge("a", "b")}</graph></node><node id="c"/>'
                + edge("b", "c", 'directed="false"'),
                default="directed",
            ),
            "y_csv": Y,
        },
        {"x": "a-b a>c b-c", "y": "a-c"},
    ),
    "a graph a layer": (
        {
            "n_xml": f'<graphml><graph id="x">{ABC}{edge("a", "b")}{edge("b", "c")}</graph>'
            f'<graph id="y">{ABC}{edge("c", "a")}</graph></graphml>'
        },
        XY,
    ),
    "edges' keys": (
        {
            "n_graphml": graphml(
                ABC + "".join(edge(*x[:2], f'id="{x[2]}"') for x in ("abx", "bcx", "cay"))
            )
        },
        XY,
    ),
    "yEd": (
        {
            "x_graphml": yed("abc", (0, 1, "none", "none"), (1, 2, "standard", "none")),
            "y_graphml": yed("cab", (0, 1, "none", "none")),
        },
        {"x": "a-b c>b", "y": "a-c"},
    ),
    "a declared encoding": (
        {
            "x_graphml": graphml(
                edge("a", "東京"), first='<?xml version="1.0" encoding="Shift_JIS"?>'
            ).encode("shift_jis"),
            "y_csv": Y,
        },
        {"x": "a-東京", "y": "a-c"},
    ),
    "multinet's GraphML": (
        {
            "n_graphml": multinet_graphml(
                MERGED, ("0xa", "0xb", "x"), ("0xa", "0xa", "x-y"), ("0xc", "0xa", "y")
            )
        },
        {"x": "a-b*3", "y": "a-c"},
    ),
    "multinet's GraphML of copies": (
        {
            "n_graphml": multinet_graphml(
                APART, ("a:x", "b:x", "x-x"), ("a:x", "a:y", "x-y"), ("c:y", "a:y", "y-y")
            )
        },
        {"x": "a-b*3", "y": "a-c"},
    ),
    "GEXF": ({"n_gexf": GEXF}, {"x": "a>b*2 b-c", "y": "a-c"}),
    # JSON
    "d3's positions": (
        {
            "x_json": '{"nodes": [{"name": "c"}, {"name": "b"}, {"name": "a"}], '
            '"links": [{"source": 2, "target": 1}, {"source": 0, "target": 1}]}',
            "y_json": '{"nodes": [{"id": "a"}, {"id": "b"}, {"id": "c"}], '
            '"links": [{"source": 0, "target": 2}]}',
        },
        XY,
    ),
    "ids are not positions": (
        {
            "x_json": '{"nodes": [{"id": 2, "name": "a"}, {"id": 0, "name": "b"}, '
            '{"id": 1, "name": "c"}], '
            '"links": [{"source": 2, "target": 0}, {"source": 0, "target": 1}]}',
            "y_csv": Y,
        },
        XY,
    ),
    "JSON by layer": (
        {"n_json": '{"x": {"edges": [["a", "b"], ["b", "c"]]}, "y": [{"from": "c", "to": "a"}]}'},
        XY,
    ),
    # multinet, Pajek, Infomap and UCINET
    "multinet's own": (
        {
            "n_mpx": "#TYPE\nmultilayer\n#LAYERS\nx,x,DIRECTED,LOOPS\ny,y,UNDIRECTED\n"
            "y,x,DIRECTED\n"
            "#EDGE ATTRIBUTES\nx,weight,double\n#EDGES\na,x,b,x,2\nb,x,c,x,NA\nc,y,a,y\na,x,a,y\n"
        },
        {"x": "a>b*2 b>c", "y": "a-c"},
    ),
    "arcs and edges": (
        {"x_net": VERTICES + "*Arcs\n1 2\n*Edges\n2 3\n", "y_net": VERTICES + "*Arcs\n*Edges\n1 3"},
        {"x": "a>b b-c", "y": "a-c"},
    ),
    "repeated titles": (
        {"n_paj": f"*Network t\n{VERTICES}*Edges\n1 2\n*Network t\n{VERTICES}*Edges\n1 3\n"},
        {"t (1)": "a-b", "t (2)": "a-c"},
    ),
    "repeated labels": (
        {"x_net": "*Vertices 4\n1 a\n2 d\n3 d\n4 c\n*Edges\n1 2\n3 4", "y_csv": Y},
        {"x": "a-d (2) c-d (3)", "y": "a-c"},
    ),
    "two modes": ({"x_net": "*Vertices 3 1\n1 b\n2 a\n3 c\n*Matrix\n1 1\n", "y_csv": Y}, XY),
    "unnamed relations": (
        {
            "n_net": VERTICES
            + "*Matrix\n0 1 0\n1 0 0\n0 0 0\n*Matrix\n0 0 1\n0 0 0\n0 0 0\n*Edges :7\n2 3"
        },
        {"unnamed 1": "a-b", "unnamed 2": "a>c", "7": "b-c"},
    ),
    "Infomap": (
        {
            "n_net": VERTICES
            + "*Multilayer\n# layer node layer node\n1 1 1 2 2\n1 1 2 1 9\n2 3 2 1\n"
        },
        {"1": "a-b*2", "2": "a-c"},
    ),
    "Infomap without vertices": (
        {"n_txt": "*Intra\n0 0 5 2\n1 5 7\n*Inter\n0 5 1 0.3\n"},
        {"0": "0-5*2", "1": "5-7"},
    ),
    "UCINET's halves": (
        {
            "n_dl": "dl n = 3, nm = 2 format = lowerhalf diagonal absent\nlabels:\na,b,c\n"
            "matrix labels:\nx y\ndata:\n1\n0 1\n\n0\n1 0\n"
        },
        XY,
    ),
    "UCINET's embedded labels": (
        {"x_txt": "DL N=3\nLABELS EMBEDDED\nDATA:\nc b a\na 0 2 0\nb 1 0 0\nc 0 1 0\n", "y_csv": Y},
        {"x": "a>b*2 b-c", "y": "a-c"},
    ),
    "UCINET's lists": (
        {
            "n_dl": "dl n=3 nm=2 format=edgelist1\nlabels embedded:\n"
            "data:\na b 2\nb c\n!\nc a\na c\n"
        },
        {"1": "a>b*2 b>c", "2": "a-c"},
    ),
    "UCINET's node lists": (
        {"x_dl": "dl n=3 format=nodelist1\nlabels:\na\nb\nc\ndata:\n1 2\n2 1 3\n3 2\n", "y_csv": Y},
        XY,
    ),
    "layers added on named nodes": (
        {"p_csv": "from,to,layer\na,b,x\nb,c,y\n", "q_csv": "from,to,layer\na,c,z\nb,c,w\n"},
        {"x": "a-b", "y": "b-c", "z": "a-c", "w": "b-c"},
    ),
}


@pytest.mark.parametrize("case", READ)
def test_what_is_read(files, case):
    texts, expected = READ[case]
    multiplex = read_multiplex(files(**texts))
    assert links(multiplex) == expected
    assert "team" not in multiplex.nodes


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("n.csv", Y)
    return data.getvalue()


def saved(save, *arguments, **arrays):
    save(data := io.BytesIO(), *arguments, **arrays)
    return data.getvalue()


def npy_header(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header)


WHOLE = "1 1 2 1\n1 2 3 1\n2 1 3 1\n"
BANNER = "%%MatrixMarket matrix coordinate real general\n"
REFUSED = {
    "each hold a whole multiplex": {"p_multiplex_edges": WHOLE, "q_multiplex_edges": WHOLE},
    "node 1 is 'b' here, but 'a'": {
        "p_edges": "1 1 2 1\n",
        "p_nodes_txt": "1 a\n",
        "q_edges": "2 1 2 1\n",
        "q_nodes_txt": "1 b\n",
    },
    "2 nodes are called 'a'": {"x_net": "*Vertices 3\n1 a\n2 a\n3 c\n*Edges\n1 2", "y_csv": Y},
    "only a single layer, n; give one file a layer$": {"n_net": VERTICES + "*Edges\n1 2\n"},
    "only a single layer": {"n_csv": "from,to,count\na,b,1\nb,c,2\nc,a,2\n"},
    "could be in n, count": {"x_csv": "from,to,n,count\na,b,1,2\n", "y_csv": Y},
    "hyperedge": {"n_graphml": graphml(ABC + '<hyperedge><endpoint node="a"/></hyperedge>')},
    "changes over time": {
        "n_gexf": '<gexf><graph><edges><edge source="a" target="b"><attvalues>'
        '<attvalue for="weight" value="1"/><attvalue for="weight" value="2"/>'
        "</attvalues></edge></edges></graph></gexf>"
    },
    "line 4: expected actor,actor,layer": {"n_mpx": "#LAYERS\nx,UNDIRECTED\n#EDGES\na,b, Jr,x\n"},
    "line 2: .* not a multiplex": {"n_net": "*Multilayer\n1 1 2 2 1\n"},
    "line 1: cannot tell two nodes": {"n_edgelist": "New York Oslo {}\n"},
    "row a, column b: the weight '-1' is negative": {"n_csv": ",a,b\na,1,-1\nb,-1,1\n"},
    "not the same nodes": {"n_csv": ",club,choir,gym\nAnn,1,0,1\nBo,1,1,0\n"},
    "two-mode": {"n_dl": "dl nr=2 nc=3\ndata:\n1 0 1\n0 1 1\n"},
    "calls for 8 values, but there are 4": {"n_dl": "dl n=2 nm=2\ndata:\n0 1\n1 0\n"},
    "not square": {"n_mtx": BANNER + "2 3 1\n1 2 1\n"},
    "n.mtx: cannot be read": {"n_mtx": BANNER + "3 3 2\n1 2 1\n"},
    "no square matrix: X .2 x 3.": {"n_npz": saved(np.savez, X=np.ones((2, 3)))},
    "pickles are not read": {"n_npz": saved(np.savez, A=cells(ROAD, None))},
    "format 7.3": {"n_mat": b"MATLAB 7.3".ljust(124) + b"\0\2IM"},
    "lists nodes": {"n_csv": "Id,Label,age\n1,Ann,30\n2,Bo,40\n3,Cy,30\n"},
    "JSON, but holds no list of links": {"n_json": '{"type": "FeatureCollection"}'},
    "begins with <svg>": {"n_xml": "<svg></svg>"},
    "a zip archive": {"n_csv": zipped()},
    "gzip; end its name": {"n_csv": gzip.compress(Y.encode())},
    "a web page": {"n_edges": "<!DOCTYPE html>\n<html></html>"},
    "Git LFS": {"n_csv": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"},
    "R's own": {"n_rds": ""},
    # A few bytes that declare what would take gigabytes
    "9,000,000 nodes in 3 layers": {
        "n_net": "*Vertices 9000000\n*Arcs :1\n1 2\n*Arcs :2\n1 2\n*Arcs :3\n1 2\n"
    },
    "8,000,000 nodes in 3 layers": {f"{x}_net": "*Vertices 8000000\n*Arcs\n1 2\n" for x in "xyz"},
    "line 1: there is only a single layer": {"n_net": "*Vertices 9000000\n*Arcs\n1 2\n"},
    "2,000 layers": {"n_csv": "from,to,layer\n" + "".join(f"a,b,{x}\n" for x in range(2000))},
    "200,000,000 nodes": {"n_dl": "dl n=200000000 format=edgelist1\ndata:\n1 2\n"},
    "5,000 layers": {"n_dl": "dl n=2 nm=5000\ndata:\n1 2\n"},
    "300,000,000 nodes": {"n_mtx": BANNER + "300000000 300000000 1\n1 2 1\n"},
    "900,000,000 stored numbers": {"n_mtx": BANNER + "90000 90000 900000000\n1 2 1\n"},
    "10,000,000,000 stored numbers": {"n_npy": npy_header((100_000, 100_000))},
    "400,000,000 nodes": {"n_npz": saved(sparse.save_npz, sparse.coo_array((4 * 10**8,) * 2))},
    "500,000,000 nodes": {"n_dimacs": "p max 500000000 1\na 1 2 1\n"},
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_refused(files, message):
    paths = files(**REFUSED[message])
    with pytest.raises(InputError, match=message):
        read_multiplex(paths)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ({"n_txt": "7 1 2\n7 2 3\n8 3 1\n" * 2}, {"7": "1-2 2-3", "8": "1-3"}),
        (
            {"x_txt": "1 2 0.5\n2 3 1\n", "y_txt": "3 1 2\n1 3 2\n"},
            {"x": "1-2*0.5 2-3", "y": "1-3*2"},
        ),
        ({"n_csv": "who,whom,how\na,b,x\nb,c,x\nc,a,y\n"}, XY),
        ({"n_txt": "a b x 0.5s 1\nb c x 2s 1\nc a y 3s 1\n"}, XY),
        ({"n_csv": "from,to,calls\na,b,1\nb,c,1\nc,a,2\n"}, {"1": "a-b b-c", "2": "a-c"}),
        (
            {
                "n_graphml": graphml(
                    ABC + "".join(edge(*x[:2], f'id="{x[2]}"') for x in ("ab0", "bc0", "ab1"))
                )
            },
            {"0": "a-b b-c", "1": "a-b"},
        ),
    ],
)
def test_the_hint_in_a_refusal_works_on_that_file(files, texts, expected):
    paths = files(**texts)
    with pytest.raises(InputError) as refusal:
        read_multiplex(paths)
    option, value = shlex.split(re.findall(r"--[a-z-]+ \S+", str(refusal.value))[0])
    assert links(read_multiplex(paths, **{option[2:].replace("-", "_"): value})) == expected


def test_a_plain_list_is_directed_only_on_request_and_suggests_so(files):
    paths = files(x_csv="from,to\na,b\nb,a\nb,c\n", y_net=VERTICES + "*Edges\n3 1\n")
    assert links(plain := read_multiplex(paths)) == XY
    assert links(read_multiplex(paths, directed=True)) == {"x": "a-b b>c", "y": "a-c"}
    assert links(plain.other_reading()) == {"x": "a-b b>c", "y": "a-c"}
    with pytest.raises(InputError, match="not both"):
        read_multiplex(paths, directed=True, undirected=True)


@pytest.mark.parametrize(
    "texts",
    [
        {"n_csv": "from,to,layer\nDvořák,b,x\nb,c,y\n"},
        {"n_mpx": "#EDGES\nDvořák,b,x\nb,c,y\n"},
        {"n_net": "*Vertices 2\n1 Dvořák\n*Edges :1\n1 2\n*Edges :2\n1 2\n"},
        {"n_edges": WHOLE, "n_nodes_txt": "1 Dvořák\n2 b\n3 c\n"},
    ],
)
def test_a_guessed_encoding_is_named_and_can_be_overruled(files, texts):
    paths = files(**{name: text.encode("cp1250") for name, text in texts.items()})
    assert any("Windows-1252" in x and "Dvoøák" in x for x in read_multiplex(paths).notes)
    told = read_multiplex(paths, encoding="cp1250")
    assert "Dvořák" in told.nodes and not any("guessed" in note for note in told.notes)


def test_nodes_of_dropped_layers_are_named_as_the_cause(files):
    paths = files(n_csv="from,to,layer\na,b,x\nb,c,y\nc,d,z\n")
    notes = read_multiplex(paths, layers="x,y").notes
    assert any("dropped layers are all that disconnects the rest: d;" in note for note in notes)
    for options in ({"layers": "x,z"}, {"layers": "x,y", "nodes": "largest"}):
        assert not any("dropped layers" in x for x in read_multiplex(paths, **options).notes)


def test_a_hidden_sheet_is_no_layer(tmp_path):
    as_workbook(path := tmp_path / "n.xlsx")
    book = openpyxl.load_workbook(path)
    book.copy_worksheet(book["road"]).sheet_state = "hidden"
    book.save(path)
    assert list(read_multiplex(path).layers) == ["road", "ferry"]
