"""Training and prediction across devices. The tests marked `gpu` are skipped without CUDA."""

import logging

import numpy as np
import pytest
import torch

import fluxplex
from fluxplex.ensembles.packing import pack
from fluxplex.ensembles.samples import Samples
from fluxplex.learn import training
from fluxplex.learn.device import unpack_on_device
from fluxplex.learn.history import read_history
from fluxplex.learn.models import Architecture

gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

SETTINGS = {"architecture": "fcnn", "epochs": 2, "batch_size": 32, "learning_rate": 0.01}
SETTINGS |= {"seed": 0, "validation_share": 0.05}


def data(count, seed=0, n=16):
    adjacency = fluxplex.sample_multiplexes(n, np.random.default_rng(seed).random((count, 2)), seed)
    return adjacency, fluxplex.spectral_gaps(adjacency)


def samples(count, n=16):
    adjacency, gaps = data(count, n=n)
    return Samples(n, [pack(adjacency)], gaps, fluxplex.superdiffusive(gaps))


def curve(folder):
    return [(r["step"], r["train_loss"], r["validation_loss"]) for r in read_history(folder)]


class Interruption(Exception):
    pass


def interrupt(folder, accelerator):
    def report(row):
        if row["epoch"] >= 0.8:
            raise Interruption

    with pytest.raises(Interruption):
        training.train(samples(1000), SETTINGS, folder, accelerator, report=report)


def assert_resumes(tmp_path, caplog, accelerator):
    with caplog.at_level(logging.INFO, "fluxplex"):
        training.train(samples(1000), SETTINGS, tmp_path / "resumed", accelerator)
    assert "resuming after round 4" in caplog.text
    training.train(samples(1000), SETTINGS, tmp_path / "calm", accelerator)
    np.testing.assert_allclose(curve(tmp_path / "resumed"), curve(tmp_path / "calm"), rtol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("before", "after"), [(8, 32), (32, 8)])
def test_a_training_resumes_with_parts_of_another_size(
    tmp_path, caplog, monkeypatch, before, after
):
    monkeypatch.setattr(Architecture, "mixed_precision", False)
    monkeypatch.setattr(Architecture, "batch_limit", lambda *_: before)
    interrupt(tmp_path / "resumed", "cpu")
    monkeypatch.setattr(Architecture, "batch_limit", lambda *_: after)
    assert_resumes(tmp_path, caplog, "cpu")


@gpu
@pytest.mark.parametrize(("before", "after"), [("gpu", "gpu"), ("gpu", "cpu"), ("cpu", "gpu")])
def test_a_training_resumes_on_any_device(tmp_path, caplog, monkeypatch, before, after):
    monkeypatch.setattr(Architecture, "mixed_precision", False)
    interrupt(tmp_path / "resumed", before)
    assert_resumes(tmp_path, caplog, after)


@gpu
@pytest.mark.parametrize("n", [2, 17, 500])
def test_bits_unpack_on_the_gpu(n):
    adjacency = fluxplex.sample_multiplexes(n, [[0.3, 1, 0]] * 2, 0)
    unpacked = unpack_on_device(torch.from_numpy(pack(adjacency)).cuda(), n)
    assert unpacked.is_cuda and (unpacked.cpu().numpy() == adjacency).all()


@gpu
@pytest.mark.parametrize(
    ("architecture", "rate", "rounding"),
    [("cnn", 0.001, 0.03), ("fcnn", 0.02, 0.03), ("gnn", 0.01, 0.002)],
)
def test_a_model_learns_on_the_gpu_and_predicts_alike_on_the_cpu(
    tmp_path, architecture, rate, rounding
):
    recipe = {"architecture": architecture, "learning_rate": rate, "epochs": 3, "batch_size": 32}
    model = fluxplex.train_model(*data(4000), tmp_path, **recipe)
    assert all(parameter.is_cuda for parameter in model.model.parameters())
    adjacency, gaps = data(2000, seed=1)
    probability, labels = model.probability(adjacency), fluxplex.superdiffusive(gaps)
    assert np.mean((probability > 0.5) != labels) < 0.7 * labels.mean()  # the error of always "no"
    on_cpu = fluxplex.load_model(tmp_path, "cpu").probability(adjacency)
    np.testing.assert_allclose(on_cpu, probability, atol=rounding)


@gpu
def test_the_largest_cnn_trains_in_a_fraction_of_the_gpus_memory(tmp_path):
    settings = SETTINGS | {"architecture": "cnn", "batch_size": 64, "learning_rate": 1e-4}
    torch.cuda.reset_peak_memory_stats()
    training.train(samples(80, n=500), settings, tmp_path)
    share = torch.cuda.max_memory_allocated() / torch.cuda.get_device_properties().total_memory
    assert 0.02 < share < 0.2
