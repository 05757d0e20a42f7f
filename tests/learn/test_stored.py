"""Files written by the first release still open, whole. Never regenerate these fixtures."""

from pathlib import Path

import numpy as np
import pytest

import fluxplex
from fluxplex.ensembles import dataset
from fluxplex.ensembles.packing import unpack
from fluxplex.ensembles.shards import sample_bins
from fluxplex.learn.history import read_history
from fluxplex.learn.training import TRAINING
from fluxplex.store.formats import RESULT, Format, read_json

FIXTURES = Path(__file__).parents[1] / "fixtures/superdiffusion_1"


def test_a_shard_matches_its_labels_and_is_what_its_settings_still_draw():
    shard = dataset.read_shard(FIXTURES / "test_0.arrow")
    labels, _ = dataset.read_labels([FIXTURES / "test_0.parquet"])
    samples = dataset.open_samples([FIXTURES / "test_0.arrow"], labels)
    np.testing.assert_allclose(fluxplex.spectral_gaps(unpack(shard.packed, 4)), samples.gaps)
    assert (sample_bins(shard.settings, shard.bins) == shard.packed).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cnn", "fcnn_l2", "gnn"])
def test_a_model_gives_the_predictions_stored_with_it(name):
    adjacency = unpack(dataset.read_shard(FIXTURES / "test_0.arrow").packed, 4)
    stored, _ = dataset.read_columns([FIXTURES / name / "predictions.parquet"], dataset.PREDICTIONS)
    found = fluxplex.load_model(FIXTURES / name).probability(adjacency)
    assert np.ptp(stored["probability"]) > 0.2
    np.testing.assert_allclose(found, stored["probability"], atol=0.02)  # bfloat16 or float32


def test_the_smaller_formats():
    assert RESULT.check(read_json(FIXTURES / "gnn/settings.json"), "")["architecture"] == "gnn"
    assert TRAINING.check(read_json(FIXTURES / "gnn/training.json"), "")["n_nodes"] == 4
    assert read_history(FIXTURES / "gnn")[-1]["validation_samples"] > 0
    diagram, _ = dataset.read_columns([FIXTURES / "diagram.parquet"], dataset.DIAGRAM)
    assert diagram["p"].shape == (16, 2) and diagram["share"].max() > 0


def test_a_newer_format_or_a_missing_shard_is_refused(tmp_path):
    labels, settings = dataset.read_labels([FIXTURES / "test_0.parquet"])
    dataset.write_columns(tmp_path / "new.parquet", Format("labels", 99), labels, settings)
    with pytest.raises(fluxplex.InputError, match="upgrade fluxplex"):
        dataset.read_labels([tmp_path / "new.parquet"])
    half = {name: column[:10] for name, column in labels.items()}
    dataset.write_columns(tmp_path / "half.parquet", dataset.LABELS, half, settings)
    with pytest.raises(fluxplex.InputError, match="do not add up"):
        dataset.read_labels([tmp_path / "half.parquet"])
