import json

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from fluxplex.comparison import peers
from fluxplex.comparison.damage import SCENARIOS, make_trial
from fluxplex.comparison.peers import peer_records
from fluxplex.comparison.records import read_records, write_records
from fluxplex.comparison.report import write_comparison
from fluxplex.comparison.runs import run_trials
from fluxplex.comparison.summary import summarise, verdicts
from fluxplex.comparison.variants import ABLATIONS, fluid_records
from fluxplex.fluid.examples import EXAMPLES, example_table


def test_damage_is_what_its_name_says():
    rng = np.random.default_rng(0)
    cells, classes = rng.normal(size=(1500, 20)), rng.integers(3, size=1500)
    trials = {name: make_trial(cells, classes, name, 0, 1000) for name in SCENARIOS}
    clean = trials["clean"].cells
    assert np.isnan(trials["missing_30"].cells).mean() == pytest.approx(0.3, abs=0.01)
    assert trials["noise_30"].cells.shape == (1000, 26)
    shifts = abs(trials["gross_10"].cells - clean) / clean.std(axis=0)
    assert (
        np.mean((shifts >= 5) & (shifts <= 10))
        == np.mean(shifts > 0)
        == pytest.approx(0.1, abs=0.01)
    )
    wrong = trials["in_range_10"].cells
    assert np.mean(wrong != clean) == pytest.approx(0.1, abs=0.01)
    assert ((wrong >= clean.min(axis=0)) & (wrong <= clean.max(axis=0))).all()
    dominant = trials["dominant_60"]
    assert np.bincount(dominant.classes).max() / len(dominant.classes) == pytest.approx(
        0.6, abs=0.01
    )
    assert len(np.unique(dominant.cells, axis=0)) == len(dominant.cells)


@pytest.mark.slow
def test_both_sides_run_and_are_summed_up(sensors, tmp_path, monkeypatch):
    monkeypatch.setattr(peers, "find_spec", lambda name: None)  # these compile for minutes
    files = [tmp_path / "fluid.json", tmp_path / "peers.json"]
    for side, file in zip((fluid_records, peer_records), files, strict=True):
        records = run_trials(side, *sensors, ["clean", "missing_30"], repeats=2, max_rows=90)
        write_records(file, records.assign(table="sensors"), {})
    write_comparison(tmp_path, read_records(files), "sensors")

    summary = pd.read_csv(tmp_path / "summary.csv", index_col=[0, 1])
    clean = summary.loc["clean"]
    assert {*peers.PEERS, "paper", *(f"robust without {x}" for x in ABLATIONS)} < set(clean.index)
    assert clean.ari["robust"] == clean.ari["k-means"] == clean.real_share["robust"] == 1
    assert clean.eigengap["robust"] > clean.next_eigengap["robust"]
    assert summary.ari["missing_30", "k-means, zero-filled"] < summary.ari["missing_30", "k-means"]
    assert json.loads((tmp_path / "metrics.json").read_text())["clean"]["lead"] == 0
    page = (tmp_path / "report.html").read_text()
    assert "its ARI is 1.000, against 1.000" in page and page.count("<img") == 2
    assert (clean.ari[["CASC", "WSBM", "spectral, multi-view"]] > 0.9).all()


def test_the_block_model_mends_its_k_means_start():
    points, classes = make_blobs(
        [300, 300], centers=[[0, 0], [3, 0]], cluster_std=[0.2, 1.5], random_state=0
    )
    ari = {
        x: adjusted_rand_score(classes, peers.PEERS[x](points, 2, 0).labels)
        for x in ("k-means", "WSBM")
    }
    assert ari["WSBM"] > ari["k-means"] + 0.1


@pytest.mark.slow
@pytest.mark.parametrize("library", ["genieclust", "torch_geometric"])  # the others compile long
def test_optional_peers_find_clear_classes(sensors, library):
    pytest.importorskip(library)
    cells, classes = sensors
    for name, peer in peers.OPTIONAL[library].items():
        assert adjusted_rand_score(classes, peer(peers.impute(cells), 3, 0).labels) > 0.8, name


def test_the_lead_is_over_the_best_single_peer():
    scores = {  # on the tables a and b
        "robust": [0.5, 0.9],
        "robust, automatic k": [1, 1],
        "k-means": [0.7, 0.1],
        "Leiden": [0.4, 0.6],
    }
    records = pd.DataFrame(
        {"table": table, "scenario": "clean", "repeat": repeat, "method": method, "nmi": 0}
        | {"ari": ari - 0.02 * repeat * (method == "robust")}
        for method, own in scores.items()
        for table, ari in zip("ab", own, strict=True)
        for repeat in (0, 1)
    )
    found = verdicts(records)["clean"]
    assert (found["best_peer"], found["collapses"]) == ("Leiden", ["a"])
    assert found["lead"] == pytest.approx(0.19)
    interval = summarise(records).ari_interval["clean", "robust"]
    assert [found["lead_interval"], interval] == pytest.approx([12.706 * 0.01] * 2, abs=1e-4)


def test_the_schema_lists_the_examples_and_scenarios(pytestconfig):
    schema = yaml.safe_load((pytestconfig.rootpath / "rules/communities.schema.yaml").read_text())
    tables, comparison = (schema["properties"][key] for key in ("tables", "comparison"))
    assert tables["additionalProperties"]["properties"]["example"]["enum"] == list(EXAMPLES)
    assert comparison["properties"]["scenarios"]["items"]["enum"] == list(SCENARIOS)
    assert all(example_table(name).label.nunique() > 1 for name in EXAMPLES)
