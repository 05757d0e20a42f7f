"""One real run of the super-diffusion rules, then what it left and what would rerun."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import yaml

import fluxplex
from fluxplex.ensembles.dataset import read_shard
from fluxplex.ensembles.packing import unpack

ROOT = Path(__file__).parents[2]
CNN = "results/cnn_n12"
TARGETS = [CNN, "results/summary_n12", "results/gnn_n12_on_n9_l3_ws", "results/phase_n12"]
TARGETS += ["results/fcnn_l2_n12_cv", "results/phase_n12_w1.5"]


@pytest.fixture(scope="module")
def built(editable_study):
    study = editable_study
    study.config["training"]["snapshots"] = True
    study.config["models"]["fcnn_dropout"] = {"epochs": 1}
    study.run(*TARGETS)
    return study


def test_a_result_holds_metrics_that_its_predictions_and_model_bear_out(built):
    metrics = built.json(f"{CNN}/metrics.json")
    assert {"auc", "ppv", "npv", "tpr", "tnr", "mse", "ssim", "positive_share"} < set(metrics)
    assert set(metrics["baselines"]) == {"majority", "edge_count", "min_degree"}
    table = pq.read_table(built.folder / CNN / "predictions.parquet").to_pandas()
    assert metrics["n_test"] == len(table) == 400
    assert metrics["accuracy"] == ((table.probability >= 0.5) == table.label).mean()

    shards = sorted(built.folder.glob("results/data/n12/test_*.arrow"))
    adjacency = unpack(np.concatenate([read_shard(path).packed for path in shards]), 12)
    assert (fluxplex.superdiffusive(fluxplex.spectral_gaps(adjacency)) == table.label).all()
    probability = fluxplex.load_model(built.folder / CNN).probability(adjacency)
    np.testing.assert_allclose(probability, table.probability, atol=0.01)
    pictures = {path.stem for path in (built.folder / CNN).glob("*.png")}
    assert {"phase_diagram", "phase_diagram_epochs", "roc", "loss", "confusion"} < pictures


def test_cross_validation_predicts_each_training_sample_once(built):
    held = pq.read_table(built.folder / "results/fcnn_l2_n12_cv/predictions.parquet").to_pandas()
    assert (held.groupby("bin").size() == 10).all() and len(held) == 1000
    assert np.ptp(held.groupby("fold").label.sum()) <= 1
    metrics = built.json("results/fcnn_l2_n12_cv/metrics.json")
    assert len(metrics["folds"]) == len(metrics["epochs"]) == 2


def test_transfer_summary_and_phase(built):
    assert built.json("results/gnn_n12_on_n9_l3_ws/metrics.json")["n_test"] == 4000
    assert (built.folder / "results/gnn_n12_on_n9_l3_ws/phase_diagram_3d.png").exists()
    cnn, summary = built.json(f"{CNN}/metrics.json"), built.json("results/summary_n12/metrics.json")
    assert summary["cnn"]["accuracy"] == cnn["accuracy"]
    assert summary["exact solver"]["microseconds_a_sample"] > 0
    assert built.json("results/phase_n12/metrics.json")["positive_share"] == cnn["positive_share"]


def test_two_couplings_label_the_same_samples_side_by_side(built):
    limit, weak = (
        pq.read_table(built.folder / f"results/phase_{data}/diagram.parquet").to_pandas()
        for data in ("n12", "n12_w1.5")
    )
    assert (weak.share <= limit.share).all() and 0 < weak.wins.sum() < limit.wins.sum()
    assert not list(built.folder.glob("results/data/n12_w1.5/*.arrow"))


def test_every_result_has_a_finding_and_a_caption_for_each_figure(built):
    for target in TARGETS:
        page = built.json(f"{target}/finding.json")
        assert set(page["captions"]) == {
            path.name for path in (built.folder / target).glob("*.png")
        }
        assert "%" in page["finding"] and ("model" in page["tags"]) != ("phase" in target)
    assert "at the coupling w = 1.5" in page["finding"]


def test_mlflow_has_one_finished_run_a_result(built):
    results = sorted(path.parent.name for path in built.folder.glob("results/*/settings.json"))
    runs = built.runs()
    assert sorted(run.info.run_name for run in runs) == results
    assert {run.info.status for run in runs} == {"FINISHED"}
    (run,) = (run for run in runs if run.info.run_name == "cnn_n12")
    assert run.data.metrics["accuracy"] == built.json(f"{CNN}/metrics.json")["accuracy"]
    assert "validation_loss" in run.data.metrics and run.data.params["epochs"] == "2"
    seconds = (run.info.end_time - run.info.start_time) / 1000
    assert seconds > run.data.metrics["training_seconds"] + 1  # sampling and predicting too
    assert {x.data.tags["kind"] for x in runs} == {
        "classifier",
        "cross-validation",
        "phase diagram",
        "summary",
    }
    assert all(x.data.tags["mlflow.note.content"] and x.inputs.dataset_inputs for x in runs)
    sizes = {x.info.run_name: (x.data.metrics["n_nodes"], x.data.metrics["n_layers"]) for x in runs}
    assert sizes.pop("gnn_n12_on_n9_l3_ws") == (9, 3) and set(sizes.values()) == {(12, 2)}
    files = [f.name for f in Path(run.info.artifact_uri.removeprefix("file://")).iterdir()]
    assert {"model.safetensors", "phase_diagram.png"} < set(files)


def test_the_report_gathers_the_figures(built):
    built.run(CNN, "--report", "report.zip")
    assert b"phase_diagram.png" in (built.folder / "report.zip").read_bytes()


def test_analyze_prints_the_model_beside_the_verdict(built):
    command = ["fluxplex", "analyze", ROOT / "resources/example_network.csv", "--json", "--model"]
    options = {"cwd": built.folder, "env": built.env, "capture_output": True, "text": True}
    answer = json.loads(subprocess.run([*command, "results/gnn_n12"], **options).stdout)
    assert answer["verdict"] and 0 <= answer["model"]["probability"] <= 1
    refusal = subprocess.run([*command, CNN], **options)
    assert refusal.returncode == 2 and "exactly 12 nodes" in refusal.stderr


def test_a_second_call_does_nothing(built):
    assert "Nothing to be done" in built.run(*TARGETS)


@pytest.mark.parametrize(
    ("file", "addition", "stale"),
    [
        ("learn/classifier_figures.py", "EDIT = 1\n", {"evaluate"}),
        ("ensembles/plan.py", "EDIT = 1\n", set()),
        ("ensembles/lanczos.py", "EDIT = 1\n", {"label", "train", "predict", "evaluate"}),
        ("learn/models/cnn.py", "EDIT = 1\n", {"train", "predict", "evaluate"}),
        ("learn/models/gnn.py", "EDIT = 1\n", set()),
        ("ensembles/lanczos.py", "# a comment\n", set()),
    ],
)
def test_an_edit_reruns_only_what_it_touches(built, file, addition, stale):
    with built.edited(file, addition):
        assert built.stale(CNN) == stale


def test_a_new_learning_rate_retrains_and_the_old_one_comes_back_free(built):
    (first,) = built.folder.glob("checkpoints/cnn_n12-*/model.safetensors")
    written, model = first.stat().st_mtime_ns, built.folder / CNN / "model.safetensors"
    faster = ["--config", "models={cnn: {learning_rate: 2e-3}}"]
    assert built.stale(CNN, *faster) == {"train", "predict", "evaluate"}
    built.run(CNN, *faster)
    assert model.read_bytes() != first.read_bytes()
    built.run(CNN)
    assert model.read_bytes() == first.read_bytes() and first.stat().st_mtime_ns == written
    rates = [r.data.params["learning_rate"] for r in built.runs() if r.info.run_name == "cnn_n12"]
    assert sorted(rates) == ["0.001", "0.002"]


def test_a_deleted_store_costs_nothing_and_can_be_refilled(built):
    (built.folder / "mlflow.db").rename(built.folder / "old.db")
    assert built.stale(CNN) == set()
    store = f"sqlite:///{built.folder}/new.db"
    command = ["fluxplex", "track", "--tracking-uri", store]
    subprocess.run(command, cwd=built.folder, env=built.env, check=True)
    assert len(built.runs(store)) == len(list(built.folder.glob("results/*/settings.json")))


def test_the_manuals_own_generator_and_architecture_run_and_an_edit_reruns_them(built):
    guide = (ROOT / "docs/studies.md").read_text()
    for name in ("cliques.py", "degrees.py"):
        _, source, _, entry, *_ = guide.partition(f"Save this as `{name}`")[2].split("```")
        (built.folder / name).write_text(source.removeprefix("python"))
        for key, value in yaml.safe_load(entry.removeprefix("yaml")).items():
            built.config[key] = built.config.get(key, {}) | value
    built.config["shard_mb"], shard_mb = 1, built.config["shard_mb"]
    built.run(target := "results/degrees_n16_cliques")
    assert built.json(f"{target}/metrics.json")["auc"] > 0.6
    rings = "".join(f"{step},{i},{(i + step) % 16}\n" for step in (1, 3) for i in range(16))
    (built.folder / "rings.csv").write_text(f"layer,source,target\n{rings}")
    command = ["fluxplex", "analyze", "rings.csv", "--json", "--model", target]
    options = {"cwd": built.folder, "env": built.env, "capture_output": True, "text": True}
    refusal = subprocess.run(command, **options)
    assert refusal.returncode == 2 and "--model-code" in refusal.stderr
    answer = subprocess.run([*command, "--model-code", "degrees.py"], **options).stdout
    assert 0 < json.loads(answer)["model"]["probability"] < 1
    for name, stale in (("degrees.py", set()), ("cliques.py", {"sample", "label"})):
        with (built.folder / name).open("a") as file:
            file.write("EDIT = 1\n")
        assert built.stale(target) == stale | {"train", "predict", "evaluate"}
    built.config["shard_mb"] = shard_mb
