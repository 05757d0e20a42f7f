import numpy as np
import pytest

from fluxplex.ensembles.grid import Grid
from fluxplex.learn.evaluation import baselines, scores

GRID = Grid(10, [{"generator": "erdos_renyi", "sweep": [0, 1]}] * 2, bins_per_axis=2, per_bin=2)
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


def test_baselines_learn_from_the_training_set_alone():
    edges = np.tile([[10, 10], [10, 30], [40, 10]], (50, 1))
    table = {"edges": edges, "layer_min_degree": edges // 10, "min_degree": np.ones(150)}
    table["label"] = edges[:, 0] == edges[:, 1]
    expected = {"majority": 2 / 3, "edge_count": 1, "min_degree": 1}
    assert baselines(table, 10, table, 10) == pytest.approx(expected)
    flipped = baselines(table, 10, table | {"label": ~table["label"]}, 10)
    assert flipped == pytest.approx({name: 1 - value for name, value in expected.items()})
