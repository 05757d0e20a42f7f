"""The command line, the picture and the workflow."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from fluxplex import analyze, read_multiplex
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


def test_a_small_file_needs_no_heavy_library_and_no_unicode_terminal():
    code = (
        "import sys; from fluxplex.cli import main; sys.stdout.reconfigure(encoding='ascii'); "
        "assert main(['analyze', sys.argv[1]]) == 0; "
        "assert not {'igraph', 'matplotlib', 'numba', 'pandas', 'torch'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, EXAMPLE], check=True)


def test_the_workflow_agrees_with_the_command_and_tracks_side_files(cli, study):
    edges = study.folder / "a b;c_multiplex.edges"
    edges.write_text("1 1 2 1\n1 2 3 1\n2 1 2 1\n2 1 3 1\n")
    labels = study.folder / "a b;c_layers.txt"
    labels.write_text("layerID layerLabel\n1 road\n2 rail\n")
    study.config["networks"] = {"mine": {"files": [edges.name], "coupling": 2, "layers": [2, 1]}}
    study.run("results/network_mine")
    stored = study.json("results/network_mine/metrics.json")
    assert stored["lambda2"] == cli(edges, "--coupling", 2, "--layers", "2,1")["lambda2"]
    assert (study.folder / "results/network_mine/network.png").stat().st_size > 10_000

    assert not study.stale("results/network_mine")
    labels.write_text("layerID layerLabel\n1 street\n2 rail\n")
    assert study.stale("results/network_mine") == {"analyze_network"}


def test_the_manual_shows_what_happens(cli, monkeypatch):
    page = (ROOT / "docs/networks.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    monkeypatch.chdir(ROOT)
    assert cli(blocks["sh"].split()[2], text=True) == blocks["text"]
    assert all(f"`{field}`" in page for field in cli(EXAMPLE))
    exec(blocks["python"], {})
