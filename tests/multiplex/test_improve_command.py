"""`fluxplex improve` and its workflow target, and the manual's walk from slower to faster."""

import csv
import json
import re
import shlex
from pathlib import Path

import networkx as nx
import pytest

from fluxplex import Multiplex, improve, read_multiplex
from fluxplex.cli import main
from fluxplex.multiplex.output.advice_results import FILES, edge_table
from fluxplex.report.csv_file import write_csv

ROOT = Path(__file__).parents[2]
TOWN = ROOT / "resources/river_town.csv"
PAGE = ROOT / "docs/advice.md"


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_the_manuals_walk_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("resources").symlink_to(ROOT / "resources")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    shown = 0
    for kind, text in blocks:
        if kind == "sh":
            for command in (line for line in text.splitlines() if line.startswith("fluxplex ")):
                assert main(shlex.split(command)[1:]) == 0
                printed = capsys.readouterr().out
        elif kind == "text":
            assert all(part.strip("\n") in printed for part in text.split("…\n")), printed
            shown += 1
        elif kind == "python":
            exec(text, {})
    assert shown >= 4


@pytest.mark.slow
def test_out_holds_the_links_the_bridges_and_a_network_that_analyze_reads(tmp_path, capsys, cli):
    network = tmp_path / "n.csv"
    network.write_text(TOWN.read_text() + "tram,Zoo,=Pier\nbus,=Pier,Buoy\n")
    question = ["--coupling", "2", "--rates", "tram=3"]
    out = ["--out", str(tmp_path / "out"), "--json"]
    assert main(["improve", str(network), "--remove", "2", *question, *out]) == 0
    record = json.loads(capsys.readouterr().out)
    assert {*FILES, "bridges.csv", "report.html"} <= {x.name for x in (tmp_path / "out").iterdir()}
    assert record == json.loads((tmp_path / "out/metrics.json").read_text("utf-8"))
    links = rows(tmp_path / "out/links.csv")
    assert [float(x["lambda2"]) for x in links] == [x["lambda2"] for x in record["links"]]
    assert [x["nodes"] for x in rows(tmp_path / "out/bridges.csv")] == ["'=Pier; Buoy", "Buoy"]
    assert cli(network, *question)["lambda2"] == pytest.approx(record["before"])
    again = cli(tmp_path / "out/network.csv", *question)
    assert again["lambda2"] == pytest.approx(record["after"])
    assert again["verdict"] == record["verdict_after"]
    assert all(f"`{field}`" in PAGE.read_text("utf-8") for field in record)


def test_the_changed_network_keeps_direction_lone_nodes_and_empty_layers(tmp_path):
    layers = {"z": nx.DiGraph([("#1", "b, c")]), "y": nx.Graph([("NA", "#1")]), "x": nx.Graph()}
    layers["y"].add_node("alone")
    multiplex = Multiplex.from_layers(layers)
    write_csv(tmp_path / "n.csv", edge_table(multiplex))
    again = read_multiplex(tmp_path / "n.csv")
    order = [again.nodes.index(node) for node in multiplex.nodes]
    assert list(again.layers) == ["z", "y", "x"] and len(again.nodes) == 4
    for name, layer in multiplex.layers.items():
        assert (again.layers[name][order][:, order] != layer).nnz == 0


@pytest.mark.parametrize(
    ("text", "layer", "weight"),
    [
        ("Abbey Zoo\n", "tram", 1),
        ("Abbey Zoo 2.5\n", "tram", 2.5),
        ("From;To;Layer;Weight\nAbbey;Zoo;BUS;0,5\nKiln;Inn;;\n", "bus", 0.5),
    ],
)
def test_a_file_of_candidates(tmp_path, text, layer, weight):
    (tmp_path / "c.txt").write_text(text)
    (link,) = improve(read_multiplex(TOWN), add=1, candidates=tmp_path / "c.txt").links
    assert (link.source, link.target, link.layer, link.weight) == ("Abbey", "Zoo", layer, weight)


def test_a_bad_candidate_is_refused_by_its_line_and_nothing_is_written(tmp_path, capsys):
    (tmp_path / "c.csv").write_text("source,target\nAbbey,Zoo\nAbbey,Moon\n")
    options = ["--add", "1", "--candidates", tmp_path / "c.csv", "--out", tmp_path / "out"]
    assert main(["improve", *map(str, [TOWN, *options])]) == 2
    out, err = capsys.readouterr()
    assert "c.csv, line 3: no node is called 'Moon'" in err and not out
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_workflow_follows_its_network_and_its_candidates(study):
    (study.folder / "plans.csv").write_text("source,target\nAbbey,Zoo\n")
    study.config["networks"] = {"town": {"files": [str(TOWN)], "coupling": 2, "sweep": [1]}}
    study.config["improvements"] = {"new": {"network": "town", "add": 1, "candidates": "plans.csv"}}
    study.run("results/improve_new")
    record = json.loads((study.folder / "results/improve_new/metrics.json").read_text("utf-8"))
    direct = improve(read_multiplex(TOWN), add=1, coupling=2, candidates=[("Abbey", "Zoo")])
    assert record["after"] == pytest.approx(direct.after)
    (study.folder / "plans.csv").write_text("source,target\nAbbey,Park\n")
    assert "improve_network" in study.stale("results/improve_new")


# λ2 in the limit, unweighted, on the largest component: before, and the least to reach with 5
# and with 20 links. Each is above what the greedy rule and a Frank-Wolfe relaxation reach.
KNOWN = {
    "aarhus/CS-Aarhus_multiplex.edges": (0.36824, 0.65167, 0.97568),
    "london/london_transport_multiplex.edges": (0.00244, 0.00529, 0.01539),
    "starwars/StarWars_config.txt": (0.13690, 0.16099, 0.27449),
}


@pytest.mark.slow
@pytest.mark.parametrize("file", KNOWN)
def test_public_networks(reference_data, file):
    multiplex = read_multiplex(reference_data / "networks" / file, unweighted=True, nodes="largest")
    before, *bars = KNOWN[file]
    for count, bar in zip((5, 20), bars, strict=True):
        advice = improve(multiplex, add=count)
        assert advice.before == pytest.approx(before, abs=5e-6) and advice.after >= bar
