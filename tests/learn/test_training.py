import subprocess
import sys

import numpy as np
import pytest
import torch

import fluxplex
from fluxplex.learn.history import read_history
from fluxplex.learn.models import Architecture, build
from fluxplex.learn.schedule import Schedule, folds

QUICK = {"architecture": "fcnn", "epochs": 2, "batch_size": 30, "accelerator": "cpu"}


def data(count, seed=0, n=16):
    p = np.random.default_rng(seed).random((count, 2))
    adjacency = fluxplex.sample_multiplexes(n, p, seed)
    return adjacency, fluxplex.spectral_gaps(adjacency)


def losses(folder):
    return [(row["train_loss"], row["validation_loss"]) for row in read_history(folder)]


def test_the_gnn_learns_and_carries_over_to_other_sizes(tmp_path):
    model = fluxplex.train_model(*data(4000), tmp_path, epochs=2, batch_size=32)
    for n in (16, 30):
        adjacency, gaps = data(1000, seed=1, n=n)
        assert np.mean((model.probability(adjacency) > 0.5) == fluxplex.superdiffusive(gaps)) > 0.96


def test_calibration_recovers_a_known_confidence():
    gnn = build({"architecture": "gnn", "n_nodes": 16, "n_layers": 2, "seed": 0})
    adjacency = torch.tensor(fluxplex.sample_multiplexes(16, np.full((4000, 2), 0.5), 0)).float()
    with torch.no_grad():
        wanted = gnn(adjacency) / 2
        labels = torch.bernoulli(wanted.sigmoid(), generator=torch.Generator().manual_seed(0))
        gnn.calibrate(iter([(adjacency, labels)]))
        assert (gnn(adjacency).sigmoid() - wanted.sigmoid()).abs().mean() < 0.02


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


def test_a_batch_passed_in_parts_trains_as_a_whole_one(tmp_path, monkeypatch):
    monkeypatch.setattr(Architecture, "mixed_precision", False)
    fluxplex.train_model(*data(600), tmp_path / "whole", **QUICK)
    monkeypatch.setattr(Architecture, "batch_limit", lambda *_: 8)
    fluxplex.train_model(*data(600), tmp_path / "parts", **QUICK)
    np.testing.assert_allclose(losses(tmp_path / "parts"), losses(tmp_path / "whole"), rtol=1e-3)


def test_two_processes_train_as_one_and_count_each_sample_once(tmp_path):
    """Also shows that training needs neither Snakemake nor MLflow."""
    np.savez(tmp_path / "data.npz", *data(620))
    (tmp_path / "fit.py").write_text(
        "import sys\n"
        "sys.modules.update(snakemake=None, mlflow=None)\n"
        "import numpy, fluxplex\n"
        "if __name__ == '__main__':\n"
        "    for k in (1, 2):\n"
        "        fluxplex.train_model(*numpy.load('data.npz').values(), str(k), devices=k,\n"
        "            epochs=1, batch_size=31, learning_rate=1e-3, accelerator='cpu')\n"
    )
    subprocess.run([sys.executable, "fit.py"], cwd=tmp_path, check=True, timeout=300)
    assert {row["validation_samples"] for row in read_history(tmp_path / "2")} == {31}
    np.testing.assert_allclose(losses(tmp_path / "2"), losses(tmp_path / "1"), rtol=0.01)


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
