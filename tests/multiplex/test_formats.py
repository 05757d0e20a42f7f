"""Every format gives back the network that was written, or a message that names the fault."""

import csv
import json

import networkx as nx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fluxplex import InputError, read_multiplex

NAMES = ["NA", "007", "7", "nan", "Zoë", "a b;c", "=SUM(A1)", "$x_1$", "../up", "O'Neil", "C#"]


@st.composite
def networks(draw):
    """Rows of (layer, source, target, weight), with repeats and loops, in at least two layers."""
    node, weight = st.sampled_from(NAMES), st.sampled_from([1, 2, 0.5, 1e-7, 1234.5])
    row = st.tuples(st.sampled_from(["work", "home", "play"]), node, node, weight)
    return [("work", "NA", "007", 3), ("home", "007", "7", 1), *draw(st.lists(row, max_size=12))]


def merged(rows):
    edges = {}
    for layer, source, target, weight in rows:
        if source != target:
            key = layer, frozenset([source, target])
            edges[key] = max(weight, edges.get(key, 0))
    return edges


def edges_in(multiplex):
    return {
        (name, frozenset([multiplex.nodes[a], multiplex.nodes[b]])): weight
        for name, layer in multiplex.layers.items()
        for (a, b), weight in layer.todok().items()
    }


def write(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def write_text(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def by_layer(rows):
    return {layer: [row[1:] for row in rows if row[0] == layer] for layer, *_ in rows}


def numbered(rows, first=1):
    ids = {name: place for place, name in enumerate(NAMES, first)}
    return ids, [(layer, ids[a], ids[b], weight) for layer, a, b, weight in rows]


def as_csv(folder, rows):
    return write(folder / "n.csv", [("Layer", "From", "To", "Weight (kg)"), *rows])


def as_tsv(folder, rows):
    rows = [("weight", "target", "source", "kind"), *(row[::-1] for row in rows)]
    return write(folder / "n.tsv", rows, delimiter="\t")


def as_parquet(folder, rows):
    columns = list(map(list, zip(*rows, strict=True)))
    pq.write_table(pa.table(columns, ["layer", "u", "v", "w"]), folder / "n.parquet")
    return folder / "n.parquet"


def as_xlsx(folder, rows):
    book = openpyxl.Workbook()
    book.create_sheet("About", 0)["Z99"] = "A cover sheet"
    book.active = 1
    for row in [("Ties of 2024",), (), ("layer", "source", "target", "weight"), *rows]:
        book.active.append(row)
    for row in book.active.iter_rows():
        for cell in row:
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    book.save(folder / "n.xlsx")
    return folder / "n.xlsx"


def as_comune(folder, rows):
    ids, rows = numbered(rows, first=0)
    layers = {"work": 1, "home": 2, "play": 3}
    for kind, known in (("node", ids), ("layer", layers)):
        lines = [f"{kind}ID {kind}Label", *(f"{place} {name}" for name, place in known.items())]
        write_text(folder / f"n_{kind}s.txt", "\r\n".join(lines))
    rows = [(layers[row[0]], *row[1:]) for row in rows]
    return write(folder / "n_multiplex.edges", rows, delimiter=" ")


def as_muxviz(folder, rows):
    ids, rows = numbered(rows)
    layout = [("nodeID", "nodeLabel", "nodeX"), *((place, x, 0.5) for x, place in ids.items())]
    write(folder / "layout.txt", layout, delimiter=" ")
    for layer, edges in by_layer(rows).items():
        write(folder / f"{layer}.edges", edges, delimiter=" ")
    lines = [f"data/n/{layer}.edges;{layer};data\\n\\layout.txt" for layer in by_layer(rows)]
    return write_text(folder / "n_config.txt", "\n".join(lines))


def as_mpx(folder, rows):
    head = "-- a comment\n#TYPE multiplex\n#EDGE ATTRIBUTES\nweight, NUMERIC\nwork,year,NUMERIC\n"
    edges = [f"{a}, {b}, {x}, {'1999, ' * (x == 'work')}{weight}" for x, a, b, weight in rows]
    return write_text(folder / "n.mpx", head + "\n#EDGES\n" + "\n".join(edges))


def as_multilayer_mpx(folder, rows):
    head = "#TYPE\nmultilayer\n#EDGE ATTRIBUTES\nweight,NUMERIC\n#EDGES\nNA,work,NA,home,1\n"
    edges = [f"{a},{layer},{b},{layer},{weight}" for layer, a, b, weight in rows]
    return write_text(folder / "n.txt", head + "\n".join(edges))


def as_pajek(folder, rows):
    ids, rows = numbered(rows)
    lines = [f"*Vertices {len(ids)}", *(f'{place} "{name}" 0.1 0.2' for name, place in ids.items())]
    for number, (layer, edges) in enumerate(by_layer(rows).items(), 1):
        lines += [f'*Edges :{number} "{layer}"', *(f"{a} {b} {w} c Blue" for a, b, w in edges)]
    return write_text(folder / "n.net", "\n".join(lines))


def multigraph(rows):
    return nx.MultiGraph((a, b, {"relation": x, "weight": float(w)}) for x, a, b, w in rows)


def as_graphml(folder, rows):
    graph = nx.MultiGraph((a, b, {"relation": x, "weight": w}) for x, a, b, w in rows)
    nx.write_graphml(graph, folder / "n.graphml")
    return folder / "n.graphml"


def as_gexf(folder, rows):
    nx.write_gexf(multigraph(rows), folder / "n.gexf")
    return folder / "n.gexf"


def as_json(folder, rows):
    document = nx.node_link_data(multigraph(rows), edges="links")
    return write_text(folder / "n.json", json.dumps(document))


def as_networkx_list(folder, rows):
    nx.write_edgelist(multigraph(rows), folder / "n.edgelist", delimiter="\t")
    return folder / "n.edgelist"


def as_dl(folder, rows):
    layers = by_layer(rows)
    lists = []
    for layer in layers:
        pairs = {pair: weight for (x, pair), weight in merged(rows).items() if x == layer}
        lists.append("".join(f'"{a}" "{b}" {w}\n"{b}" "{a}" {w}\n' for (a, b), w in pairs.items()))
    head = f"dl n={len(NAMES)} nm={len(layers)} format=el1\nmatrix labels: {' '.join(layers)}\n"
    return write_text(folder / "n.dl", head + "labels embedded\ndata:\n" + "!\n".join(lists))


def in_infomap(folder, rows):
    ids, rows = numbered(rows)
    lines = [f"*Vertices {len(ids)}", *(f'{place} "{name}"' for name, place in ids.items())]
    lines += ["*Intra", *(f"{int(x == 'work')} {a} {b} {w}" for x, a, b, w in rows)]
    return write_text(folder / "n.net", "\n".join([*lines, "*Inter", "0 1 1 0.5"]))


def as_a_file_a_layer(folder, rows):
    for layer, edges in by_layer(rows).items():
        if layer == "work":
            nx.write_graphml(
                nx.MultiGraph((a, b, {"weight": w}) for a, b, w in edges), folder / "work.xml"
            )
        else:
            write(folder / f"{layer}.csv", [("source", "target", "weight"), *edges])
    return sorted(folder.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("save", [x for name, x in globals().items() if name.startswith("as_")])
@settings(max_examples=12)
@given(networks())
def test_round_trip(tmp_path_factory, save, rows):
    assert edges_in(read_multiplex(save(tmp_path_factory.mktemp("n"), rows))) == merged(rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    "save",
    [
        as_csv,
        as_comune,
        as_muxviz,
        as_mpx,
        as_pajek,
        as_graphml,
        as_gexf,
        as_json,
        in_infomap,
        as_dl,
        as_networkx_list,
    ],
)
@settings(max_examples=25)
@given(networks(), st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, save, rows, data):
    folder = tmp_path_factory.mktemp("n")
    path = save(folder, rows)
    victim = data.draw(st.sampled_from(sorted(folder.iterdir())))
    text = victim.read_text(encoding="utf-8")
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.text('\n ,;"#*:-0x', max_size=3))
    write_text(victim, text[:start] + junk + text[start + data.draw(st.integers(0, 30)) :])
    try:
        layers = read_multiplex(path, undirected=True).layers.values()
    except InputError as error:
        assert str(folder) in str(error)
    else:
        assert all((layer != layer.T).nnz == 0 and (layer.data > 0).all() for layer in layers)


TRIANGLE = [("x", "a", "b", 1), ("x", "b", "c", 1), ("y", "c", "a", 1)]
VERTICES = "*Vertices 3\n1 a\n2 b\n3 c\n"
PROJECT = (
    f"*Network x\n{VERTICES}*Edgeslist\n2 1 3\n*Partition p\n*Vertices 3\n1\n1\n2\n"
    "*Network y\n*Vertices 2\n1 c\n2 a\n*Matrix\n0 1\n0 0\n"
)


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("n.txt", "# made by hand\nx a b\nx  b\tc\n\ny c a\n", {}),
        ("n.txt", "Ties from A to B\n# to from layer\na b x\nb c x\nc a y\n", {}),
        ("n.txt", "a b x 1\nb c x 1\nc a y 1\n", {}),
        ("n.txt", "9 a b x\n8 b c x\n7 c a y\n", {"columns": "skip,source,target,layer"}),
        ("n.csv", "who,whom,how\na,b,x\nb,c,x\nc,a,y\n", {"columns": "source,target,layer"}),
        ("n.csv", "from;to;p;q\n a ;b;x;1\nb;c;x;2\nc;a;y;2\n", {"layer_column": "P"}),
        ("n.csv", "From,To,Type,Tie\na,b,Directed,x\nb,c,Undirected,x\nc,a,Directed,y\n", {}),
        ("n.csv", "u,v,layer,w\na,b,x,-2\nb,c,x,high\nc,a,y,\na,b,y,0\n", {"unweighted": True}),
        ("n.csv", "layer,from,to,weight\n,,,km\nx,a,b,1\nx,b,c,1\ny,c,a,1\n", {}),
        ("n.mpx", "a,b,x,5\nb,c,x,6\nc,a,y,7\n", {}),
        ("n.net", VERTICES + "*Edges :1 x\n*Edges :2 y\n*Arcs\n1: 1 2\n1: 2 3\n2: 3 1", {}),
        ("n.paj", PROJECT, {}),
    ],
)
def test_other_ways_to_write_it(tmp_path, name, text, options):
    multiplex = read_multiplex(write_text(tmp_path / name, text), undirected=True, **options)
    assert edges_in(multiplex) == merged(TRIANGLE)


@pytest.mark.parametrize("suffix", ["gml", "graphml", "graphmlz", "lgl", "ncol", "net"])
def test_what_igraph_writes(tmp_path, suffix):
    import igraph

    for layer, edges in by_layer(TRIANGLE).items():
        graph = igraph.Graph.TupleList(edges, weights=True)
        graph.vs["id"] = graph.vs["name"] if suffix == "net" else range(graph.vcount())
        graph.write(str(tmp_path / f"{layer}.{suffix}"))
    assert edges_in(read_multiplex(*sorted(tmp_path.iterdir()))) == merged(TRIANGLE)


def test_two_columns_under_unknown_words_or_without_a_header(tmp_path):
    ties = write_text(tmp_path / "ties.csv", "who,whom\na,b\nb,c\n")
    couples = write_text(tmp_path / "couples.csv", "a,b\nc,d\ne,f\n")
    multiplex = read_multiplex(ties, couples, columns="source,target")
    assert sorted(multiplex.nodes) == list("abcdef") and len(edges_in(multiplex)) == 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_gml_in_any_encoding_and_with_networkx_escapes(tmp_path, encoding):
    graph = nx.MultiGraph((b, "Müller", {"layer": x}) for x, b in [("x", "Zoë"), ("y", "R&D")])
    text = "\n".join(nx.generate_gml(graph)).replace("Zo&#235;", "Zoë")
    (tmp_path / "n.gml").write_text(text, encoding=encoding)
    assert set(read_multiplex(tmp_path / "n.gml").nodes) == {"Zoë", "Müller", "R&D"}


def test_ids_that_a_program_wrote_as_floats(tmp_path):
    path = write_text(tmp_path / "n.csv", "layer,source,target\n1,1,2.0\n2,2,3.0\n")
    assert read_multiplex(path).nodes == ("1", "2", "3")


def test_look_alike_names_are_pointed_out(tmp_path):
    path = write_text(tmp_path / "n.csv", "layer,source,target\nx,Bob,Al\ny,bob.,Al\n")
    assert "nodes with look-alike names are kept apart: Bob, bob." in read_multiplex(path).notes


def test_spellings_of_a_layer_are_one_layer_but_letters_are_codes(tmp_path):
    rows = "BUS,1,2\nbus,2,3\nbus,3,4\nBus.,1,4\nt,1,3\nT,2,4\n"
    multiplex = read_multiplex(write_text(tmp_path / "n.csv", f"layer,source,target\n{rows}"))
    edges = {name: matrix.nnz // 2 for name, matrix in multiplex.layers.items()}
    assert edges == {"bus": 4, "t": 1, "T": 1}
    assert "n.csv: took the layer BUS for bus" in multiplex.notes


def test_layers_are_picked_by_label_or_id_and_declared_nodes_stay(tmp_path):
    rows = [(layer, "NA", "7", 1) for layer in ("work", "home", "play")]
    multiplex = read_multiplex(as_comune(tmp_path, rows), layers="Play,1")
    assert list(multiplex.layers) == ["play", "work"]
    assert multiplex.nodes == tuple(NAMES)
    assert len(read_multiplex(sorted(tmp_path.iterdir())).layers) == 3  # side files are no layers


HEADER = "layer,source,target,weight\nx,a,b,1\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("n.csv", HEADER + "\ny,b,c,-2\n", "n.csv, line 4: the weight '-2' is negative"),
        ("n.csv", HEADER + "y,b,c,heavy\n", "line 3: the weight 'heavy' is not a finite number"),
        ("n.csv", HEADER + "y,b,c,inf\n", "line 3: the weight 'inf'"),
        ("n.csv", HEADER + "y,b,c,\n", "line 3: the weight ''"),
        ("n.csv", HEADER + "y,,c,1\n", "line 3: the source is empty"),
        ("n.csv", HEADER, "n.csv: there is only a single layer, x"),
        ("n.csv", "", "n.csv: the file is empty"),
        ("n.csv", "from,to,p,q\na,b,x,1\nb,c,y,2\n", "line 1: .* in p, q; .* --layer-column"),
        ("n.csv", "from,to,To,layer\na,b,c,x\nb,c,a,y\n", "could both be the target"),
        ("n.csv", "who,whom,how\na,b,x\nb,c,y\n", "line 1: .* names no source and target"),
        ("n.csv", "who,whom\na,b\nb,c\n", "line 1: .* names no source and target"),
        ("n.net", "*Vertices 2\n*Arcs\n1 2 0,5\n", "line 3: .* '0,5' has the wrong decimal mark"),
        ("n.edges", "1 1 2\n2 2 3\n", "line 1: .* ambiguous; .* --columns"),
        ("n.txt", "1 1 2 1\n2 2 3 1\n", "ambiguous"),
        ("n.txt", "a b 1\nb c 2\n", "ambiguous"),
        ("n.edges", "1 1 2 1 1\n1 1 1 2 1\n1 1 2 2 1\n", "line 3: links node 1 .* not a multiplex"),
        ("n.mpx", "#EDGES\na,b,x\nb,c\n", "line 3: expected actor,actor,layer"),
        ("n.mpx", "#EGDES\na,b,x\n", "line 1: '#EGDES' is no section"),
        ("n.net", "*Vertices 2\n*Arcs :1\n1 3\n", "line 3: '1 3' are not two of the 2 vertices"),
        ("n.net", "*Vertices 2\n*Events\nTI 1\n", "line 2: cannot read Pajek's .events"),
        ("n_config.txt", "gone.edges;x;\n", "line 1: cannot find the file 'gone.edges'"),
        ("n.graphml", "<graphml>", "n.graphml: cannot be read"),
        ("n.pickle", "", "are not read"),
    ],
)
def test_refusals(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_multiplex(write_text(tmp_path / name, text))
