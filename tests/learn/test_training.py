import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import fluxplex
from fluxplex.learn.history import read_history
from fluxplex.learn.journal import diverged
from fluxplex.learn.models import Architecture
from fluxplex.learn.schedule import Schedule, folds

QUICK = {"architecture": "fcnn", "epochs": 2, "batch_size": 30, "accelerator": "cpu"}


def data(count, seed=0, n=16):
    p = np.random.default_rng(seed).random((count, 2))
    adjacency = fluxplex.sample_multiplexes(n, p, seed)
    return adjacency, fluxplex.spectral_gaps(adjacency)


def losses(folder):
    return [(row["train_loss"], row["validation_loss"]) for row in read_history(folder)]


@pytest.mark.slow
def test_the_gnn_learns_and_carries_over_to_other_sizes(tmp_path):
    model = fluxplex.train_model(*data(4000), tmp_path, epochs=1, batch_size=32, learning_rate=0.03)
    for n in (16, 30):
        adjacency, gaps = data(1000, seed=1, n=n)
        assert np.mean((model.probability(adjacency) > 0.5) == fluxplex.superdiffusive(gaps)) > 0.96


@pytest.mark.slow
@pytest.mark.parametrize("question", [{"directed": True}, {"coupling": 1.5}], ids=str)
def test_the_gnn_learns_other_questions_and_records_them(tmp_path, question):
    directed, p = "directed" in question, np.random.default_rng(0).uniform(0.2, 0.5, (3500, 2))
    adjacency = fluxplex.sample_multiplexes(12, p, 0, directed=directed)
    gaps = fluxplex.spectral_gaps(adjacency, **question)
    recipe = {"epochs": 2, "batch_size": 32, "learning_rate": 0.01, "options": {"rounds": 4}}
    model = fluxplex.train_model(adjacency[500:], gaps[500:], tmp_path, **recipe, **question)
    labels = fluxplex.superdiffusive(gaps[:500])
    errors = np.mean((model.probability(adjacency[:500]) > 0.5) != labels)
    assert errors < 0.75 * min(labels.mean(), 1 - labels.mean())
    assert question.items() <= (model.settings | model.settings.get("data", {})).items()


@pytest.mark.slow
def test_a_refused_or_diverged_training_leaves_its_folder_free(tmp_path):
    folder, given = tmp_path / "model", data(300)
    for wrong, cause in [
        ({"architecture": "fcn"}, "there are cnn, fcnn, gnn"),
        ({"architecture": "absent.py"}, "no such file"),
        ({"options": {"wide": 3}}, "allowed are width"),
        ({"options": {"dropout": 2}}, "cannot be built"),
        ({"batch_size": 1000}, "fewer than one batch"),
        ({"epochs": 0}, "epochs must be a whole number"),
        ({"seed": -1}, "seed must be"),
        ({"learning_rate": float("nan")}, "learning_rate must be"),
        ({"accelerator": "tpu"}, "accelerator must be"),
    ]:
        with pytest.raises(fluxplex.InputError, match=cause):
            fluxplex.train_model(*given, folder, **QUICK | wrong)
        assert not folder.exists()
    for rate in (1e30, 100):  # the loss overflows; it stays finite, but ends above where it began
        with pytest.raises(fluxplex.InputError, match=r"diverged.*lower the model's learning_rate"):
            fluxplex.train_model(*given, folder, **QUICK, learning_rate=rate)
        assert not list(folder.glob("[!.]*"))
    numpys = {"seed": np.int64(1), "options": {"width": np.int32(9)}, "l2": np.float32(0.5)}
    assert fluxplex.train_model(*given, folder, **QUICK, **numpys).settings["seed"] == 1


@pytest.mark.parametrize(
    ("train", "validation", "expected"),
    [
        ([0.5, 0.1, 0.4], [0.4, 0.1, 0.4], True),
        ([0.5, 0.1, 0.01], [0.4, 0.1, 0.9], False),  # overfitting
        ([9, 0.3, 0.1], [5, 0.2, 0.1], False),  # a recovery
        ([0.7, 0.7, 0.71], [0.7, 0.7, 0.71], False),
    ],
)
def test_what_counts_as_diverged(train, validation, expected):
    history = [
        {"train_loss": a, "validation_loss": b} for a, b in zip(train, validation, strict=True)
    ]
    assert diverged(history, untrained=0.7, samples_a_round=5000) == expected


OWN = """
import pathlib, torch, fluxplex

pathlib.Path("ran").touch()

class Pool(torch.nn.Module):
    def forward(self, adjacency):
        return adjacency.mean((2, 3))

class Model(fluxplex.Architecture):
    def __init__(self, n_nodes, n_layers):
        super().__init__()
        self.network = torch.nn.Sequential(Pool(), torch.nn.Linear(n_layers, 1))
        self.register_buffer("seen", torch.zeros(()))

    def forward(self, adjacency):
        return self.network(adjacency)[:, 0]

    def calibrate(self, batches):
        self.seen += sum(len(labels) for _, labels in batches)
"""


@pytest.mark.slow
def test_a_model_file_never_runs_the_code_that_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(OWN)
    adjacency, gaps = data(300)
    trained = fluxplex.train_model(adjacency, gaps, "model", **QUICK | {"architecture": "own.py"})
    assert trained.model.seen == 285
    Path("ran").unlink()
    Path("own.py").write_text(OWN + "EDIT = 1")
    with pytest.raises(fluxplex.InputError, match="if you trust that file"):
        fluxplex.load_model("model")
    assert not Path("ran").exists()
    loaded = fluxplex.load_model("model", code="own.py")
    assert (loaded.probability(adjacency) == trained.probability(adjacency)).all()
    with pytest.raises(fluxplex.InputError, match="another training"):
        fluxplex.train_model(adjacency, gaps, "model", **QUICK | {"architecture": "own.py"})
    Path("own.py").write_text(OWN.replace("n_layers, 1", "n_layers, 2"))
    with pytest.raises(fluxplex.InputError, match="do not fit"):
        fluxplex.load_model("model", code="own.py")


@pytest.mark.slow
def test_folds_are_stratified_and_unseen():
    labels = np.random.default_rng(0).random(1003) < 0.2
    fold = folds(labels, 10, seed=0)
    assert np.ptp(np.bincount(fold)) <= 1 and np.ptp(np.bincount(fold[labels])) <= 1
    settings = {"seed": 0, "validation_share": 0.1, "batch_size": 8, "epochs": 2, "fold": [3, 10]}
    schedule = Schedule(labels, settings)
    epoch = np.concatenate([schedule.batches(k).ravel() for k in range(schedule.rounds_per_epoch)])
    assert len(set(epoch)) == len(epoch) > 0.9 * len(schedule.training)
    assert not set(epoch) & set(schedule.validation)
    assert 3 not in fold[[*epoch, *schedule.validation]]


@pytest.mark.slow
def test_a_batch_passed_in_parts_trains_as_a_whole_one(tmp_path, monkeypatch):
    monkeypatch.setattr(Architecture, "mixed_precision", False)
    fluxplex.train_model(*data(600), tmp_path / "whole", **QUICK)
    monkeypatch.setattr(Architecture, "batch_limit", lambda *_: 8)
    fluxplex.train_model(*data(600), tmp_path / "parts", **QUICK)
    np.testing.assert_allclose(losses(tmp_path / "parts"), losses(tmp_path / "whole"), rtol=1e-3)


@pytest.mark.slow
def test_two_processes_train_as_one_and_count_each_sample_once(tmp_path):
    """With the user's own classes, and with neither Snakemake nor MLflow."""
    np.savez(tmp_path / "data.npz", *data(620))
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "fit.py").write_text(
        "import sys\n"
        "sys.modules.update(snakemake=None, mlflow=None)\n"
        "import numpy, fluxplex\n"
        "if __name__ == '__main__':\n"
        "    for k in (1, 2):\n"
        "        fluxplex.train_model(*numpy.load('data.npz').values(), str(k), devices=k,\n"
        "            architecture='own.py', epochs=1, batch_size=31, accelerator='cpu')\n"
    )
    subprocess.run([sys.executable, "fit.py"], cwd=tmp_path, check=True, timeout=300)
    assert {row["validation_samples"] for row in read_history(tmp_path / "2")} == {31}
    np.testing.assert_allclose(losses(tmp_path / "2"), losses(tmp_path / "1"), rtol=0.01)


@pytest.mark.slow
def test_a_folder_belongs_to_one_training(tmp_path):
    adjacency, gaps = data(300)
    first = fluxplex.train_model(adjacency, gaps, tmp_path, **QUICK)
    written = (tmp_path / "model.safetensors").stat().st_mtime_ns
    again = fluxplex.train_model(adjacency, gaps, tmp_path, **QUICK)
    assert (again.probability(adjacency) == first.probability(adjacency)).all()
    with pytest.raises(fluxplex.InputError, match="another training"):
        fluxplex.train_model(*data(300, seed=1), tmp_path, **QUICK)
    assert (tmp_path / "model.safetensors").stat().st_mtime_ns == written


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (self.path, "w")


def test_loading_a_model_runs_no_pickle(tmp_path):
    torch.save(Payload(str(tmp_path / "ran")), tmp_path / "model.safetensors")
    with pytest.raises(fluxplex.InputError, match=r"model\.safetensors: damaged"):
        fluxplex.load_model(tmp_path)
    assert not (tmp_path / "ran").exists()
