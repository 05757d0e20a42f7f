import json
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
import pytest

from fluxplex import FluidClustering, InputError
from fluxplex.cli import main
from fluxplex.comparison.records import read_records
from fluxplex.fluid.inputs.stored import open_features
from fluxplex.fluid.stages import open_stage

FIXTURES = Path(__file__).parents[1] / "fixtures/clustering"


def cluster(table, out, *options):
    return main(["cluster", str(table), "--out", str(out), *options])


@pytest.mark.slow
def test_the_results_of_a_table_with_names_that_must_stay_text(sensor_table, tmp_path, capsys):
    words = ["=SUM(A1)", "$x_1$", "../up", "a b;c", "-5", 'a "b", c']
    table = sensor_table.rename(columns={"s0": "$x_1$ \\frac", "s1": "=1+1"})
    table.assign(id=range(240), note=words * 40, community="old", flat=3).to_csv(
        tmp_path / "t.csv", index=False
    )
    out = tmp_path / "out"
    assert cluster(tmp_path / "t.csv", out, "--label", "KIND") == 0

    said = capsys.readouterr().out
    for part in (
        "240 rows and 13 features",
        "'note' is not a feature",
        "constant: flat",
        "ARI 1.000",
    ):
        assert part in said
    found = pd.read_csv(out / "communities.csv")
    assert list(found) == [
        "community",
        "confidence",
        "novelty",
        "kind",
        "id",
        "note",
        "community (input)",
    ]
    labels = FluidClustering().fit_predict(sensor_table.drop(columns="kind"))
    assert found.community.tolist() == labels.tolist()
    assert found.note[:6].tolist() == ["'=SUM(A1)", *words[1:]]
    assert pd.read_csv(out / "features.csv").feature[1] == "'=1+1"
    metrics = json.loads((out / "metrics.json").read_text())
    assert metrics["community_sizes"] == [110, 80, 50]
    assert metrics["mNMI_weighted_embeddedness"] == pytest.approx(1)
    graph = igraph.read(out / "graph.graphml")
    assert graph.vs["community"] == labels[np.array(graph.vs["row"], int)].tolist()
    assert sum(graph.es["weight"]) == pytest.approx(120)
    assert (out / "communities.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_an_image_gives_a_map_and_a_rerun_replaces_only_its_own_files(sensors, tmp_path):
    cells, classes = sensors
    np.save(image := tmp_path / "scene.npy", cells.reshape(8, 30, 12).astype("f4"))
    np.save(table := tmp_path / "table.npy", cells[::4])
    assert cluster(image, tmp_path) == 0
    assert np.load(tmp_path / "map.npy").tolist() == classes.reshape(8, 30).tolist()
    assert cluster(table, tmp_path, "--method", "paper", "--clusters", "2") == 0
    assert pd.read_csv(tmp_path / "communities.csv").community.nunique() == 2
    assert sorted(path.name for path in tmp_path.glob("*.npy")) == ["scene.npy", "table.npy"]


@pytest.mark.slow
def test_bad_input_names_its_cause_and_leaves_nothing(sensor_table, tmp_path, capsys):
    sensor_table.to_csv(table := tmp_path / "features.csv", index=False)
    np.save(objects := tmp_path / "objects.npy", np.array([[{}]]))
    np.save(line := tmp_path / "line.npy", np.arange(5))
    (words := tmp_path / "words.csv").write_text("a,b\nx,y\nz,w\nu,v\n")
    for file, out, options, message in [
        (table, "out", ["--clusters", "241"], "features.csv: 241 communities"),
        (table, "out", ["--label", "sort"], "no column is called 'sort'"),
        (table, ".", [], "would be overwritten"),
        (objects, "out", [], "objects.npy"),
        (line, "out", [], "rows x features"),
        (words, "out", [], "no column is a feature"),
    ]:
        assert cluster(file, tmp_path / out, *options) == 2
        assert message in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 4


def test_the_stored_formats_still_open():
    features = open_features(FIXTURES / "features")
    assert features.names == ["a", "b"]
    assert read_records([FIXTURES / "records.json"]).method.tolist() == ["k-means"]
    with pytest.raises(InputError, match="not a fluxplex clustering stage"):
        open_stage(FIXTURES / "features")
