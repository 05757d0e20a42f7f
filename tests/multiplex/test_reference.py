"""Public networks, through the command line, against values from dense NumPy."""

import json

import pytest

NETWORKS = {
    "aarhus/CS-Aarhus_multiplex.edges": "lunch",
    "aarhus/aucs.mpx": "lunch",
    "arxiv/arxiv_netscience_multiplex.edges": "1",
    "krackhardt/Krackhardt-High-Tech_multiplex.edges": "advice",
    "krackhardt/network.graphml": "1",
    "lazega/Lazega-Law-Firm_multiplex.edges": "advice",
    "london/london_transport_multiplex.edges": "Tube (All underground lines aggregated)",
    "london/london_transport_raw.edges": "bakerloo",
    "padgett/PADGB.GraphML+PADGM.GraphML": "PADGB",
    "padgett/Padgett-Florentine-Families_multiplex.edges": "marriage_alliances",
    "padgett/florentine.mpx": "marriage",
    "starwars/StarWars_config.txt": "Episode1",
    "vickers/edges.csv": "1",
}
OPTIONS = {
    "weighted": [],
    "unweighted": ["--unweighted"],
    "unweighted_largest": ["--unweighted", "--nodes", "largest"],
}


@pytest.fixture
def folder(reference_data):
    return reference_data / "networks"


@pytest.fixture
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def close(value):
    return pytest.approx(value, rel=1e-6, abs=0)


def test_no_network_is_left_out(expected):
    assert expected.keys() == NETWORKS.keys()


@pytest.mark.slow
@pytest.mark.parametrize("key", NETWORKS)
def test_every_number_and_verdict(cli, folder, expected, key):
    home, names = key.split("/")
    command = [folder / home / name for name in names.split("+")]
    command += ["--columns", "layer,source,target"] * (home == "arxiv")
    command.append("--undirected")
    cases = expected[key]
    layers = cli(*command)["layers"]
    assert [layer["edges"] for layer in layers] == cases.pop("edges")
    assert layers[0]["name"] == NETWORKS[key]
    ids = cases.pop("layers")
    assert ids[0] != NETWORKS[key] or [layer["name"] for layer in layers] == ids

    for case, values in cases.items():
        found = cli(*command, *OPTIONS[case])
        assert [x["lambda2"] for x in found["layers"]] == close(values.pop("layer_lambda2"))
        for coupling, gap in values.pop("lambda2_at_coupling", {}).items():
            assert cli(*command, *OPTIONS[case], "--coupling", coupling)["lambda2"] == close(gap)
        assert found["verdict"] == values.pop("verdict")
        assert {name: found[name] for name in values} == close(values)


def test_pajek_relations_match_the_edge_list(cli, folder, expected):
    found = cli(folder / "krackhardt/Krackhardt_High-tech_managers.paj", "--undirected")
    assert found["lambda2"] == close(expected["krackhardt/network.graphml"]["weighted"]["lambda2"])


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("arxiv/arxiv_netscience_multiplex.edges", "--columns"),
        ("starwars/StarWars_episode1.edges", "--columns"),
        ("muxviz_extended/general_multilayer.edges", "line 644"),
        ("muxviz_extended/general_multilayer_config.txt", "not a multiplex"),
    ],
)
def test_refusals(cli, folder, file, message):
    assert message in cli(folder / file, refused=True)
