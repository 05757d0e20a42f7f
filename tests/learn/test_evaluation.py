import numpy as np
import pytest

from fluxplex.ensembles.grid import grids_of
from fluxplex.learn.evaluation import held_out_scores, scores

ER = {"generators": [{"generator": "erdos_renyi", "sweep": [0, 1]}] * 2}
SIZES = {"n_nodes": 10, "bins_per_axis": 2, "per_bin": 2}
GRID = grids_of(SIZES | ER)
BINS = np.arange(8) // 2


def test_scores_of_a_worked_example():
    labels = np.array([1, 1, 1, 0, 0, 0, 0, 0], bool)
    found = scores({"label": labels, "bin": BINS}, np.array([9, 8, 3, 7, 6, 1, 1, 1]) / 10, GRID)
    expected = {"accuracy": 5 / 8, "tpr": 2 / 3, "tnr": 3 / 5, "ppv": 1 / 2, "npv": 3 / 4}
    expected |= {"auc": 13 / 15, "mse": 0.25 / 4, "positive_share": 3 / 8, "n_test": 8}
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert found["confusion"] == [[3, 2], [1, 2]]


def test_undefined_scores_are_none():
    found = scores({"label": np.zeros(8, bool), "bin": BINS}, np.zeros(8), GRID)
    assert [found[key] for key in ("auc", "ppv", "tpr", "balanced_accuracy")] == [None] * 4


def worked_table():
    edges = np.tile([[10, 10], [10, 30], [40, 10]], (48, 1))
    table = {"edges": edges, "layer_min_degree": edges // 10, "min_degree": np.ones(144)}
    table |= {"bin": np.arange(144) // 18, "probability": 1.0 * (np.arange(144) < 72)}
    return table | {"label": edges[:, 0] == edges[:, 1]}


@pytest.mark.slow
def test_baselines_learn_from_the_training_set_alone():
    table, expected = worked_table(), {"majority": 2 / 3, "edge_count": 1, "min_degree": 1}
    found = held_out_scores(table, GRID, table, 10)
    assert found["baselines"] == pytest.approx(expected)
    assert found["baselines_balanced"] == pytest.approx(expected | {"majority": 0.5})
    flipped = held_out_scores(table | {"label": ~table["label"]}, GRID, table, 10)["baselines"]
    assert flipped == pytest.approx({name: 1 - value for name, value in expected.items()})


@pytest.mark.slow
def test_a_mix_is_scored_by_ensemble():
    table, grids = worked_table(), grids_of(SIZES | {"mix": {"yes": ER, "no": ER}})
    found = held_out_scores(table, grids, table, 10)
    assert found["accuracy"] == 0.5 and found["mse"] == pytest.approx((4 / 9 + 1 / 9) / 2)
    accuracies = {name: own["accuracy"] for name, own in found["ensembles"].items()}
    assert accuracies == pytest.approx({"yes": 1 / 3, "no": 2 / 3})
