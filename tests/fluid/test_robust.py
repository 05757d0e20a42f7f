"""What the robust method promises, each on a table made to need it."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, sparse
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from fluxplex import FluidClustering
from fluxplex.comparison.damage import SCENARIOS, make_trial
from fluxplex.fluid.examples import example_table
from fluxplex.fluid.flow import FlowSettings
from fluxplex.fluid.methods import ROBUST, Robust
from fluxplex.spectral.embedding import lowest_eigenpairs


def ari(cells, classes, k="auto"):
    return adjusted_rand_score(classes, FluidClustering(k).fit_predict(cells))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_redundant_features_survive_damage(sensors, scenario):
    trial = make_trial(*sensors, scenario, 0, 1000)
    assert ari(trial.cells, trial.classes, 3) > 0.95


def test_faults_are_distrusted_and_refilled(sensors):
    cells = sensors[0]
    faulty = np.random.default_rng(0).random(cells.shape) < 0.05
    fitted = ROBUST.fit(np.where(faulty, -9999 * cells.std(axis=0), cells), 3, 0).permeability
    assert fitted.trust[faulty].max() < 0.5
    assert np.mean(fitted.trust[~faulty] > 0.5) > 0.99
    for refilled, true, bad in zip(fitted.values.T, cells.T, faulty.T, strict=True):
        assert np.corrcoef(refilled[bad], true[bad])[0, 1] > 0.95


def test_noise_columns_weigh_next_to_nothing(sensors):
    for scenario in ("noise_100", "noise_correlated"):
        weights = (
            FluidClustering(3).fit(make_trial(*sensors, scenario, 0, 1000).cells).feature_weights_
        )
        assert weights[12:].max() < 0.15 < weights[:12].min()


def test_one_column_alone_can_split_the_rows():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=300)
    cells = np.column_stack([rng.normal(12 * classes), rng.normal(size=(300, 9))])
    assert ari(cells, classes, 3) == 1


@pytest.mark.parametrize("shifted", [3, 30])
def test_a_small_far_class_is_no_fault(shifted):
    cells, classes = make_blobs([300, 300], 30, cluster_std=4, shuffle=False, random_state=0)
    cells[:12, :shifted] += 12 * cells.std(axis=0)[:shifted]
    classes[:12] = 2
    model = FluidClustering().fit(cells)
    assert adjusted_rand_score(classes, model.labels_) == 1
    assert model.cell_trust_[:12].mean() > 0.95


@pytest.mark.parametrize("n_features", [2, 4, 8])
def test_a_small_far_class_is_no_stray(n_features):
    centres = np.outer([0, 8, 40], np.ones(n_features))
    cells, classes = make_blobs([500, 500, 15], n_features, centers=centres, random_state=0)
    assert ari(cells, classes, 3) == 1
    labels = FluidClustering().fit_predict(cells)
    assert (labels == labels.max()).tolist() == (classes == 2).tolist()


@pytest.mark.parametrize("kind", ["normal", "uniform", "exponential", "correlated"])
@pytest.mark.parametrize("n_features", [2, 20])
def test_pure_noise_is_one_community(kind, n_features):
    rng = np.random.default_rng(0)
    cells = getattr(rng, kind, rng.normal)(size=(500, n_features))
    mixing = (
        rng.normal(size=(n_features, n_features)) if kind == "correlated" else np.eye(n_features)
    )
    assert FluidClustering().fit(cells @ mixing).n_clusters_ == 1


def test_rings_and_unequal_spreads_need_no_other_settings():
    assert ari(*make_circles(500, noise=0.04, factor=0.4, random_state=1), 2) == 1
    assert ari(*make_blobs(600, cluster_std=[1, 2.5, 0.5], random_state=170)) > 0.9


def test_two_classes_are_not_shattered():
    for name in ("breast_cancer", "moons"):
        assert FluidClustering().fit(example_table(name).drop(columns="label")).n_clusters_ == 2


def test_two_classes_under_nuisance_factors_are_no_noise():
    table = example_table("two_classes")
    model = FluidClustering().fit(table.drop(columns="label"))
    assert model.n_clusters_ > 1
    assert adjusted_rand_score(table.label, model.labels_) > 0.5


def test_small_classes_that_no_pair_of_columns_shows_are_no_noise():
    cells = make_blobs([600, *[12] * 5], 40, cluster_std=6, random_state=14)[0]
    assert FluidClustering().fit(cells).n_clusters_ > 1


def test_gaussians_that_touch_are_counted_apart():
    assert FluidClustering().fit(example_table("iris").drop(columns="label")).n_clusters_ == 3


def test_a_faint_common_factor_in_a_small_table_is_noise():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(190, 100)) + 0.17 * rng.normal(size=(190, 1))
    assert FluidClustering().fit(cells).n_clusters_ == 1


def test_outliers_do_not_take_one_of_two_communities():
    rng = np.random.default_rng(3)
    classes = rng.integers(2, size=700)
    assert ari(rng.standard_t(4, (700, 8)) + 1.6 * classes[:, None], classes, 2) > 0.7


def test_a_ball_in_a_shell_is_no_noise():
    rng = np.random.default_rng(0)
    classes, directions = rng.choice(2, 800, p=[0.4, 0.6]), rng.normal(size=(800, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    assert ari(rng.normal(3 * classes[:, None] * directions, 0.4), classes) > 0.95


def test_threads_change_nothing():
    cells = make_blobs(1200, 120, centers=12, cluster_std=14, random_state=0)[0]
    fits = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            fits.append(FluidClustering(12).fit(cells))
    for name in ("labels_", "cell_trust_", "eigenvalues_"):
        np.testing.assert_array_equal(*(getattr(fit, name) for fit in fits))


def test_identical_ratings_share_a_community():
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=800)
    cells = np.clip(np.rint(rng.normal(1.5 + 2 * classes[:, None], 0.6, (800, 4))), 1, 5)
    labels = FluidClustering().fit_predict(cells)
    assert adjusted_rand_score(classes, labels) > 0.95
    assert pd.Series(labels).groupby(list(cells.T)).nunique().max() == 1


def test_a_sample_of_nodes_places_all_rows():
    cells, classes = make_blobs(3000, 8, centers=5, random_state=0)
    fitted = Robust(flow=FlowSettings(landmarks=300)).fit(cells, None, 0)
    assert len(fitted.flow.rows) == 300
    assert adjusted_rand_score(classes, fitted.labels) == 1


@pytest.mark.parametrize("sizes", [[40], [500], [200, 150, 100, 9], [30] * 12])
def test_eigenpairs_match_lapack_however_many_pieces(sizes):
    blocks = [
        sparse.random_array((n, n), density=0.2, rng=n) + sparse.eye_array(n, k=1) for n in sizes
    ]
    graph = sparse.block_diag([block + block.T for block in blocks], "csr")
    scale = graph.sum(axis=1) ** -0.5
    laplacian = np.eye(len(scale)) - graph.toarray() * np.outer(scale, scale)
    values, vectors = lowest_eigenpairs(graph, 8)
    np.testing.assert_allclose(values, linalg.eigvalsh(laplacian)[:8], atol=1e-7)
    np.testing.assert_allclose(laplacian @ vectors, vectors * values, atol=1e-5)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(8), atol=1e-7)


@pytest.mark.parametrize("k", ["auto", 15])
def test_houston(reference_data, k):
    table = pd.read_parquet(reference_data / "tables/houston.parquet")
    assert ari(table.drop(columns="label"), table.label, k) >= 0.55
