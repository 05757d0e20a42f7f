"""The command line, the picture and the workflow."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

from fluxplex import Multiplex, analyze, read_multiplex
from fluxplex.multiplex.opinion import differences
from fluxplex.multiplex.output.record import ANALYSIS

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "resources/example_network.csv"
ISLANDS = "layer,source,target\n_x,a,b\n_x,b,c\n$y^$,a,b\n$y^$,d,\x1b[2Je\nz,a,c\n"


@pytest.fixture
def islands(tmp_path):
    (tmp_path / "islands.csv").write_text(ISLANDS)
    return tmp_path / "islands.csv"


def test_the_report_names_cut_off_nodes_and_the_way_out(cli, islands):
    report = cli(islands, text=True)
    assert "No layer links 2 nodes to the rest: d, \\x1b[2Je" in report
    assert "--nodes largest" in report and "--nodes core" not in report
    largest = cli(islands, "--nodes", "largest")
    assert [pair["verdict"] for pair in largest["pairs"]] == ["slower", "faster", "connects"]
    assert cli(islands, "--nodes", "core", "--layers", "_x,$y^$")["nodes"] == 2


def test_the_stored_format_still_opens_and_has_the_same_fields(cli):
    path = ROOT / "tests/fixtures/network_analysis_v1.json"
    stored, fresh = json.loads(path.read_text(encoding="utf-8")), cli(EXAMPLE)
    assert ANALYSIS.check(stored, path)["nodes"] == "all"
    assert stored.keys() <= fresh.keys()
    assert stored["layers"][0].keys() <= fresh["layers"][0].keys()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--coupling", "0"], "above 0"),
        (["--coupling", "nan"], "above 0"),
        (["--layers", "road,air"], "no layer is called 'air'; there are: road, rail"),
        (["--rates", "air=2"], "no layer is called 'air'"),
        (["--sweep", "1,-1"], "sweep needs"),
        (["--null-draws", "0"], "draws, not 0"),
        (["--layers", "road"], "single layer"),
        (["--layer-column", "mode"], "no column is called 'mode'"),
        (["--columns", "source,target"], "the file has 3"),
        (["--columns", "layer,source,goal"], "not 'goal'"),
        (["--plot", "picture.csv"], "--plot needs"),
        (["absent.csv"], "absent.csv: cannot be read"),
    ],
)
def test_bad_options(cli, options, message):
    assert message in cli(EXAMPLE, *options, refused=True)


@pytest.mark.parametrize("nodes", ["all", "largest"])
@pytest.mark.slow
def test_names_stay_text_in_the_picture(cli, islands, tmp_path, nodes):
    cli(islands, "--nodes", nodes, "--coupling", 2, "--plot", tmp_path / "picture.svg")
    picture = (tmp_path / "picture.svg").read_text(encoding="utf-8")
    assert "$y^$" in picture and "mathdefault" not in picture


def test_the_drawn_curve_crosses_the_best_layer_at_the_onset():
    from matplotlib.figure import Figure

    from fluxplex.multiplex.output.figure import draw_gap_curve
    from fluxplex.multiplex.traces import gap_curve

    analysis, axes = analyze(read_multiplex(EXAMPLE)), Figure().subplots()
    draw_gap_curve(axes, analysis, gap_curve(analysis))
    curve = dict(axes.lines[0].get_xydata())
    assert curve[analysis.onset_coupling] == pytest.approx(analysis.best_layer.lambda2)
    assert curve[analysis.transition_coupling] == pytest.approx(2 * analysis.transition_coupling)
    assert max(curve.values()) == pytest.approx(analysis.lambda2, rel=0.02)


@pytest.mark.slow
def test_a_small_file_needs_no_heavy_library_and_no_unicode_terminal():
    code = (
        "import sys; from fluxplex.cli import main; sys.stdout.reconfigure(encoding='ascii'); "
        "assert main(['analyze', sys.argv[1]]) == 0; "
        "assert not {'igraph', 'matplotlib', 'numba', 'pandas', 'torch'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, EXAMPLE], check=True)


@pytest.mark.slow
def test_the_workflow_agrees_with_the_command_and_tracks_side_files(cli, study):
    edges = study.folder / "a b;c_multiplex.edges"
    edges.write_text("1 1 2 1\n1 2 3 1\n2 1 2 1\n2 1 3 1\n")
    labels = study.folder / "a b;c_layers.txt"
    labels.write_text("layerID layerLabel\n1 road\n2 rail\n")
    study.config["networks"] = {"mine": {"files": [edges.name], "coupling": 2, "layers": [2, 1]}}
    keys = {"directed": True, "copies": "present", "topology": "ring", "rates": {"clockwise": 2}}
    keys |= {"sweep": [0.5], "coupling": float("inf"), "null_draws": 5, "encoding": "utf-8"}
    study.config["networks"]["example"] = {"files": ["resources/example_one_way.csv"], **keys}
    study.run("results/networks")
    table = {row["network"]: row for row in rows_of(study.folder / "results/networks/networks.csv")}
    assert float(table["mine"]["coupling"]) == 2 and table["example"]["directed"] == "true"
    options = "--directed", "--rates", "clockwise=2"
    peak = cli(ROOT / "resources/example_one_way.csv", *options)["best_lambda2"]
    assert float(table["example"]["best_lambda2"]) == pytest.approx(peak)
    stored = study.json("results/network_mine/metrics.json")
    assert stored["lambda2"] == cli(edges, "--coupling", 2, "--layers", "2,1")["lambda2"]
    assert (study.folder / "results/network_mine/network.png").stat().st_size > 10_000

    assert not study.stale("results/network_mine")
    labels.write_text("layerID layerLabel\n1 street\n2 rail\n")
    assert study.stale("results/network_mine") == {"analyze_network"}


@pytest.mark.slow
def test_the_manual_shows_what_happens(cli, monkeypatch):
    page = (ROOT / "docs/networks.md").read_text(encoding="utf-8")
    monkeypatch.chdir(ROOT)
    examples = re.findall(
        r"```sh\nfluxplex analyze (.*?) --(?:plot|out).*?```text\n(.*?)```", page, re.S
    )
    assert len(examples) == 2
    for command, text in examples:
        assert cli(*command.split(), text=True).startswith(text)
    assert all(f"`{field}`" in page for field in cli(EXAMPLE))
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_out_holds_the_tables_of_the_answer(cli, tmp_path):
    file, out = tmp_path / "net.csv", tmp_path / "out"
    file.write_text("layer,source,target\nx,=a,b\nx,b,c\nx,c,=a\ny,c,d\ny,d,b\ny,b,c\n")
    question = "--directed", "--copies", "present", "--coupling", 2, "--rates", "x=3"
    found = cli(file, *question, "--sweep", "0.3", "--null-draws", 20, "--out", out)
    assert json.loads((out / "metrics.json").read_text(encoding="utf-8")) == found
    assert found["directed"] and found["null_test"]["draws"] == 20
    assert (out / "report.html").read_text(encoding="utf-8").count("<img") == 2

    curve = {float(x["coupling"]): float(x["lambda2"]) for x in rows_of(out / "coupling.csv")}
    assert curve[0.3] == found["sweep"][0]["lambda2"] and curve[2] == found["lambda2"]
    assert curve[float("inf")] == found["limit"]["lambda2"]
    nodes = {x["node"]: x for x in rows_of(out / "nodes.csv")}
    assert nodes["'=a"]["fiedler_y"] == nodes["d"]["fiedler_x"] == "" != nodes["d"]["fiedler_y"]
    assert sum(float(x["share"]) for x in nodes.values()) == pytest.approx(1)
    links, layers = rows_of(out / "links.csv"), rows_of(out / "layers.csv")
    assert len(links) == 6 and [float(x["coverage"]) for x in layers] == [0.75, 0.75]
    for layer in layers:
        own = (float(x["share"]) for x in links if x["layer"] == layer["layer"])
        assert sum(own) == pytest.approx(float(layer["share"]))

    assert "rates" in cli(file, "--rates", "z=1", "--out", out, refused=True)
    assert json.loads((out / "metrics.json").read_text(encoding="utf-8")) == found


def test_the_report_gives_the_nearby_questions_whose_answers_differ(cli, tmp_path):
    file = tmp_path / "net.csv"
    file.write_text("layer,source,target\nx,a,b\nx,b,a\nx,b,c\ny,b,d\n")
    report = cli(file, text=True)
    assert "Verdict: connects" in report and "Undirected: " in report
    assert "(--copies present): slower" in report and "y, holds 2 of 4 nodes" in report
    assert "Read as arcs (--directed): disconnected" in report
    report = cli(file, "--directed", text=True)
    assert "The flow ends in 2 traps, sets that no arc leaves: c, d" in report
    assert "Without direction (--undirected): connects" in report


def test_the_report_stays_short_with_many_layers(cli, tmp_path):
    files = [tmp_path / f"day{day}.csv" for day in range(120)]
    for day, file in enumerate(files):
        file.write_text(f"source,target\nn{day % 9},n{day % 9 + 1}\nn{day % 7},n9\n")
    for count in (12, 120):
        assert len(cli(*files[:count], text=True).splitlines()) < 70


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        ({}, {}, []),
        ({}, {"coupling": 2}, ["for the strong-coupling limit, not for the coupling 2"]),
        ({"coupling": 2}, {"coupling": 2, "topology": "ring"}, []),
        ({"coupling": 2}, {"coupling": 2, "topology": "chain"}, ["another topology"]),
        ({}, {"rates": "1=2"}, ["rate 1"]),
    ],
)
def test_a_model_is_compared_with_the_question(data, options, expected):
    generators = {"generators": [{"generator": "erdos_renyi"}]}
    settings = {"n_nodes": 60, "n_layers": 3, "data": generators | data}
    layers = [nx.gnp_random_graph(60, 0.2, seed) for seed in range(3)]
    found = list(differences(settings, analyze(Multiplex.from_layers(layers), **options)))
    assert all(part in line for part, line in zip(expected, found, strict=True))
    other = Multiplex.from_layers([nx.star_graph(50), nx.cycle_graph(51, nx.DiGraph)])
    said = " ".join(differences(settings, analyze(other)))
    assert all(part in said for part in ("undirected layers", "another size", "Erdős-Rényi"))
