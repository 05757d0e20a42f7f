"""What is learned stands apart from the rows, and survives being stored as plain data."""

import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from fluxplex import InputError
from fluxplex.fluid.flow import Flow, FlowSettings
from fluxplex.fluid.methods import ROBUST, Paper, Robust
from fluxplex.fluid.model import Model
from fluxplex.fluid.records import flatten, rebuild
from fluxplex.fluid.stages import open_stage, write_stage
from fluxplex.fluid.voting import Placement, weighted_knn_vote


@pytest.mark.parametrize("method", [ROBUST, Paper()])
def test_a_rebuilt_model_predicts_the_same(sensors, method):
    cells = sensors[0]
    model = method.fit(cells[::3], 3, 0).model
    tree, arrays = flatten(model)
    again = rebuild(Model, json.loads(json.dumps(tree)), arrays)
    assert again.predict(cells).tolist() == model.predict(cells).tolist()
    with pytest.raises(KeyError):
        rebuild(Flow, tree, arrays)


def test_the_model_does_not_grow_with_the_rows():
    rng, method = np.random.default_rng(0), Robust(flow=FlowSettings(landmarks=200))
    cells = rng.normal(8 * rng.integers(2, size=(12_000, 1)), size=(12_000, 6))
    small, large = (flatten(method.fit(cells[:n], 2, 0).model)[1] for n in (3000, 12_000))
    assert sum(x.size for x in large.values()) < 1.2 * sum(x.size for x in small.values())


def test_repair_gives_back_the_users_units(sensors):
    cells = sensors[0]
    gaps = np.random.default_rng(0).random(cells.shape) < 0.05
    fitted = ROBUST.fit(damaged := np.where(gaps, np.nan, cells), 3, 0)
    repaired = fitted.model.repair(damaged, fitted.permeability)
    trusted = fitted.permeability.trust > 0.5
    assert (repaired[trusted] == cells[trusted]).all()
    assert (abs(repaired - cells) / cells.std(axis=0))[gaps].mean() < 0.3


def test_the_vote_goes_to_the_heaviest_label():
    rng = np.random.default_rng(0)
    labels, found = rng.integers(4, size=50), rng.integers(50, size=(200, 7))
    weights = rng.random((200, 7))
    expected = [np.bincount(labels[f], w).argmax() for f, w in zip(found, weights, strict=True)]
    weights[0], expected[0] = 0, -1
    assert weighted_knn_vote(Placement(found, weights, weights), labels).tolist() == expected


def test_a_stage_is_stored_whole_and_an_old_one_is_named(sensors, tmp_path):
    flow = ROBUST.fit(sensors[0], 3, 0).flow
    write_stage(tmp_path / "flow", {}, None, flow)
    nothing, again = open_stage(tmp_path / "flow", None, Flow)
    assert nothing is None
    assert (again.affinity != flow.affinity).nnz == 0
    np.testing.assert_array_equal(again.landmarks.points, flow.landmarks.points)
    with pytest.raises(InputError, match="earlier release"):
        open_stage(Path(__file__).parents[1] / "fixtures/clustering/flow", Flow)


def test_every_setting_says_what_it_means_and_where_it_comes_from():
    for stage in fields(ROBUST):
        for setting in fields(getattr(ROBUST, stage.name)):
            assert setting.metadata["origin"] in ("derived", "tuned")
            assert setting.metadata["meaning"]
