import doctest

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from fluxplex import FluidClustering, InputError
from fluxplex.fluid import estimator


@pytest.mark.slow
@parametrize_with_checks([FluidClustering()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_the_examples_in_the_docs(pytestconfig, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(estimator)[:2] == (0, 4)
    page = (pytestconfig.rootpath / "docs/clustering.md").read_text()
    exec(page.partition("```python")[2].partition("```")[0])
    assert capsys.readouterr().out.startswith("3 [")


def test_a_data_frame_with_gaps_gives_every_attribute(sensor_table):
    table = sensor_table.drop(columns="kind").convert_dtypes()
    model = FluidClustering().fit(table)
    assert adjusted_rand_score(sensor_table.kind, model.labels_) == 1
    assert np.bincount(model.labels_).tolist() == [110, 80, 50]
    assert model.n_clusters_ == 3
    assert model.feature_weights_.shape == (12,)
    assert not model.cell_trust_[table.isna()].any()
    assert model.cell_trust_[table.notna()].mean() > 0.98
    q = model.affinity_matrix_
    assert q.shape == (len(model.node_indices_),) * 2
    assert abs(q - q.T).max() == 0
    assert q.sum() == pytest.approx(240)
    assert model.eigenvalues_[2] < 1e-3 < model.eigenvalues_[3]
    assert model.predict(table).tolist() == model.labels_.tolist()


@pytest.mark.parametrize(("method", "least"), [("robust", 1), ("paper", 0.5)])
def test_predict_assigns_new_rows(sensors, method, least):
    cells = sensors[0]
    model = FluidClustering(3, method=method).fit(cells[::2])
    assert np.mean(model.predict(cells[1::2]) == model.labels_) >= least  # rows i, i + 1 are alike


def test_units_and_useless_columns_do_not_matter(sensors):
    cells = sensors[0]
    changed = np.column_stack([1e9 + cells * np.geomspace(1e-1, 1e8, 12), [[7, np.nan]] * 240])
    model = FluidClustering().fit(changed)
    assert model.labels_.tolist() == FluidClustering().fit_predict(cells).tolist()
    assert model.feature_weights_[-2:].tolist() == [0, 0]


@pytest.mark.parametrize("method", ["robust", "paper"])
def test_infinities_are_gaps_and_an_empty_row_has_no_community(sensors, method):
    cells = sensors[0][::3].copy()
    cells[3], cells[5, :2] = np.nan, [np.inf, -np.inf]
    model = FluidClustering(3, method=method).fit(cells)
    assert np.flatnonzero(model.labels_ < 0).tolist() == [3]
    assert not model.cell_trust_[5, :2].any()


def test_repeated_rows_change_nothing(sensors):
    cells, classes = sensors
    labels = FluidClustering().fit_predict(np.repeat(cells[::2], 20, axis=0))
    assert adjusted_rand_score(np.repeat(classes[::2], 20), labels) == 1


def test_more_pieces_than_communities_are_kept_whole():
    pieces = np.repeat(np.arange(6), 40)
    cells = 1000 * np.eye(6)[pieces] + np.random.default_rng(0).normal(size=(240, 6))
    assert (
        pd.crosstab(pieces, FluidClustering(2).fit_predict(cells)).max(axis=1).tolist() == [40] * 6
    )
    assert adjusted_rand_score(pieces, FluidClustering().fit_predict(cells)) == 1


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (np.eye(4), {"n_clusters": 5}, "only 4 rows"),
        (np.tile(np.eye(3), (9, 1)), {"n_clusters": 4}, "3 distinct rows"),
        (np.ones((9, 2)), {}, "constant or empty"),
        (np.full((9, 2), np.nan), {"method": "paper"}, "constant or empty"),
        (np.zeros((2, 5001)), {}, "limit of 5,000"),
        (np.eye(4), {"kernel": "linear"}, "belongs to the paper"),
    ],
)
def test_impossible_requests_name_their_cause(cells, options, message):
    with pytest.raises(InputError, match=message):
        FluidClustering(**options).fit(cells)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=1, max_side=16),
        elements=st.sampled_from([0, 1, np.nan, np.inf]) | st.floats(-1e12, 1e12),
    ),
    st.sampled_from(["auto", 1, 2, 3]),
    st.sampled_from(["robust", "paper"]),
)
def test_any_small_table_gets_labels_or_a_message(cells, k, method):
    try:
        model = FluidClustering(k, method=method).fit(cells)
    except InputError:
        return
    assert set(model.labels_) <= set(range(-1, model.n_clusters_))
    assert np.isfinite(model.eigenvalues_).all()
