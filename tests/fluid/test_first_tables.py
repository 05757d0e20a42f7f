"""Tables that a first-time user brings, on which a confident wrong answer is easy to give."""

import numpy as np
import pytest
from scipy import sparse
from scipy.signal import lfilter
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

from fluxplex.fluid.columns import Columns
from fluxplex.fluid.islands import kept_apart
from fluxplex.fluid.methods import ROBUST


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ari(cells, classes, k=None, columns=None):
    return adjusted_rand_score(classes, ROBUST.fit(cells, k, 0, columns).labels)


def count(cells):
    return ROBUST.fit(cells, None, 0).n_communities


def log_of(n):
    return Columns.plain(n)._replace(ordered=True)


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize(("size", "shift"), [(12, 30), (30, 9), (55, -20)])
def test_a_small_class_that_stands_out_in_one_column_is_kept(rng, k, size, shift):
    cells, classes = rng.normal(size=(600, 3)) @ rng.normal(size=(3, 6)), np.arange(600) < size
    cells += rng.normal(0, 0.3, cells.shape)
    cells[classes, 2] += shift * cells[:, 2].std()
    assert ari(cells, classes, k) == 1


def test_a_cut_that_joins_an_island_is_mended_and_not_lost(rng):
    classes = np.repeat(np.arange(5), [100, 100, 100, 100, 10])
    points = rng.normal(np.array([[0, 0], [4, 0], [20, 0], [40, 0], [40, 90]])[classes], 0.5)
    cut, islands = np.minimum(classes, 3), (classes == 4).astype(int)
    mended = kept_apart(cut, islands, points, sparse.eye_array(410, format="csr"))
    assert adjusted_rand_score(np.maximum(classes, 1), mended) == 1


def test_classes_that_each_have_a_column_of_their_own(rng):
    classes = np.arange(420) % 14
    assert ari(rng.normal(18 * np.eye(14)[classes]), classes) == 1


def test_spikes_of_one_height_in_every_column_stay_faults(sensors, rng):
    cells, classes = np.tile(sensors[0], (3, 1)), np.tile(sensors[1], 3)
    cells = rng.normal(cells, 0.1 * cells.std(axis=0))
    spikes = rng.random(cells.shape) < 0.03
    fitted = ROBUST.fit(cells + 9 * cells.std(axis=0) * spikes, None, 0)
    assert np.mean(fitted.permeability.trust[spikes] < 0.5) > 0.97
    assert adjusted_rand_score(classes, fitted.labels) > 0.98


def test_a_rare_flag_is_trusted_and_parts_rows_that_nothing_else_does(sensors, rng):
    flag = np.arange(240) % 20 == 0
    fitted = ROBUST.fit(np.column_stack([sensors[0], flag]), None, 0)
    assert fitted.permeability.trust[:, -1].all()
    assert adjusted_rand_score(sensors[1], fitted.labels) == 1
    assert ari(np.column_stack([rng.normal(size=(240, 4)), flag]), flag) == 1


def test_a_flag_does_not_outweigh_the_measurements(rng):
    classes, flag = rng.integers(3, size=450), rng.integers(2, size=450)
    centres = np.array([[0, 0, 0, 0], [4.5, 0, 1, 0], [4, -4, 5, 4]])
    cells = rng.normal(centres[classes] + flag[:, None])
    assert ari(np.column_stack([cells, flag]), classes, 3) > 0.85


def test_the_long_tails_of_concentrations_are_readings_and_their_spikes_are_not(rng):
    classes = rng.integers(2, size=800)
    logs = rng.normal(np.outer(classes, [1, -1, 1, 0, 1, -1]), 0.25) + rng.normal(0, 1.2, (800, 1))
    cells = np.exp(logs)
    cells[5, 3] *= 3000
    fitted = ROBUST.fit(cells, 2, 0)
    distrusted = fitted.permeability.trust < 0.5
    assert distrusted[5, 3] and distrusted.mean() < 0.003
    assert adjusted_rand_score(classes, fitted.labels) > 0.9
    selection = fitted.model.selection
    assert selection.restore(selection.standardise(cells)) == pytest.approx(
        cells, rel=1e-3, abs=1e-5
    )


def test_the_bursts_of_a_column_that_mostly_rests_at_zero_are_readings(rng):
    season = rng.normal(size=(900, 1))
    rain = rng.exponential(4, 900) * (rng.random(900) < 0.2 * (season[:, 0] > 0))
    cells = np.column_stack([season + rng.normal(0, 0.3, (900, 5)), rain])
    cells[0, 5] = 80_000
    fitted = ROBUST.fit(cells, 2, 0)
    assert fitted.feature_weights[5] > 0
    assert np.flatnonzero(fitted.permeability.trust[:, 5] < 0.5).tolist() == [0]


def test_a_cell_that_its_neighbours_share_is_no_fault(rng):
    cells = rng.normal(size=(1000, 1)) + rng.normal(0, 0.15, (1000, 6))
    cells[:15] = rng.normal([-2.5, -2.5, 1, -2.5, -2.5, -2.5], 0.1, (15, 6))
    assert ROBUST.fit(cells, 2, 0).permeability.trust[:15].min() > 0.5


@pytest.mark.slow
def test_a_large_table_keeps_a_class_of_one_row_in_two_thousand():
    cells, classes = make_blobs(60_000, 12, centers=4, random_state=0)
    cells[:30], classes[:30] = cells[classes == 0][:30], 4
    cells[:30, 5] += 8 * cells[:, 5].std()
    labels = ROBUST.fit(cells, None, 0).labels
    assert np.flatnonzero(labels == 4).tolist() == list(range(30))
    assert adjusted_rand_score(classes, labels) > 0.999


def test_a_rare_class_within_every_columns_range_is_kept_but_a_stuck_reading_is_not(rng):
    classes = np.repeat([0, 1, 2], [10_000, 9_980, 20])
    centres = np.array([[0] * 8, [12] * 8, [12, 12] + [0] * 6])
    cells = centres[classes] + rng.normal(size=(len(classes), 8))
    cells[100:112, 5] = 12
    found = ROBUST.fit(cells, None, 0)
    assert adjusted_rand_score(classes, found.labels) == 1
    assert (found.permeability.trust[100:112, 5] < 0.5).mean() > 0.8


def test_copies_and_the_order_of_the_rows_change_nothing(rng):
    cells = load_wine().data
    labels, order = ROBUST.fit(cells, 6, 0).labels, rng.permutation(5 * len(cells)) % len(cells)
    assert ROBUST.fit(cells[order], 6, 0).labels.tolist() == labels[order].tolist()
    assert count(cells[order]) == count(np.repeat(cells, rng.integers(2, 9, 178), axis=0)) == 3


@pytest.mark.parametrize("rows", [60, 150, 700])
@pytest.mark.parametrize("spike", [0, 60])
def test_correlated_noise_is_one_community_even_with_a_spike(rng, rows, spike):
    cells = rng.normal(size=(rows, 6)) @ rng.normal(size=(6, 6))
    cells[7, 1] += spike * cells[:, 1].std()
    assert count(cells) == 1


@pytest.mark.parametrize("sizes", [[8, 8], [14, 6], [7, 7, 7]])
def test_a_few_rows_in_far_groups(sizes):
    centres = 60 * np.array([[0, 0, 0], [1, 1, 1], [2, 0, 1]])[: len(sizes)]
    assert ari(*make_blobs(sizes, centers=centres, random_state=0)) == 1


@pytest.mark.parametrize("patterns", [np.eye(4), np.eye(17), np.arange(18.0).reshape(6, 3) ** 2])
def test_a_few_rows_that_repeat_are_the_communities(rng, patterns):
    classes = rng.integers(len(patterns), size=400)
    assert ari(patterns[classes], classes) == 1


@pytest.mark.slow
def test_automatic_k_goes_past_thirty(rng):
    classes = np.arange(2100) % 70
    assert ari(rng.normal(12 * np.column_stack(np.divmod(classes, 10))), classes) == 1


def test_thin_spirals(rng):
    classes, t = np.arange(450) % 3, np.sqrt(rng.uniform(0.05, 1, 450))
    z = t * np.exp(2j * np.pi * (1.1 * t + classes / 3))
    assert ari(rng.normal(np.column_stack([z.real, z.imag]), 0.008), classes, 3) > 0.95


def test_a_log_of_two_states_is_not_cut_into_passages(rng):
    classes = np.arange(6000) // 500 % 2
    drift = lfilter([0.05], [1, -0.999], rng.normal(size=(6000, 5)), axis=0)
    assert ari(np.outer(classes, [7, 5, 0, 3, 6]) + drift, classes, columns=log_of(5)) > 0.95


def test_a_log_whose_drift_leaves_valleys_is_cut_into_the_states_that_recur(rng):
    classes = np.arange(6000) // 375 % 2
    drift = lfilter([0.05], [1, -0.995], rng.normal(size=(6000, 4)), axis=0)
    cells = np.outer(classes, [5, 4, 0, 3]) + np.outer(
        np.tanh(np.arange(-3000, 3000) / 400), [0, 1, 2, 0]
    )
    assert ari(cells + drift, classes, columns=log_of(4)) > 0.95


def test_an_event_that_lasts_is_no_fault_if_the_rows_have_an_order(rng):
    cells = rng.normal(size=(900, 1)) + rng.normal(0, 0.2, (900, 6))
    cells[400:405, 3] = cells[700, 3] = 14
    trust = ROBUST.fit(cells, 2, 0, log_of(6)).permeability.trust[:, 3]
    assert trust[401:404].min() == 1
    assert trust[700] < 0.5
    assert ROBUST.fit(cells, 2, 0).permeability.trust[400:405, 3].max() < 0.5


def test_one_band_of_another_sensor_is_not_drowned(rng):
    cover, tall = rng.integers(2, size=(2, 600))
    states = rng.normal(size=(600, 12)) + 2 * cover[:, None]
    bands = states @ rng.normal(size=(12, 140)) + rng.normal(0, 2, (600, 140))
    cells = np.column_stack([bands, rng.normal(7 * tall)])
    columns = Columns.plain(141)._replace(modality=np.arange(141) // 140)
    assert ari(cells, 2 * cover + tall, 4, columns) > 0.95


def test_a_table_of_categories_alone(rng):
    classes = rng.integers(3, size=500)
    usual = rng.integers(4, size=(3, 10))[classes]
    answers = np.where(rng.random(usual.shape) < 0.7, usual, rng.integers(4, size=usual.shape))
    columns = Columns.plain(40)._replace(category=np.arange(40) // 4)
    assert ari(np.eye(4)[answers].reshape(500, 40), classes, columns=columns) > 0.85


def test_levels_are_nested_and_show_groups_of_groups(rng):
    classes = np.arange(600) % 6
    centres = np.column_stack([40 * (classes // 3), 9 * np.eye(3)[classes % 3]])
    fitted = ROBUST.fit(rng.normal(centres @ rng.normal(size=(4, 8))), None, 0)
    levels = fitted.levels
    assert list(levels) == list(range(2, max(levels) + 1))
    assert levels[fitted.n_communities].tolist() == fitted.labels.tolist()
    assert adjusted_rand_score(classes // 3, levels[2]) == 1
    assert adjusted_rand_score(classes, levels[6]) == 1
    assert fitted.stability[6] > fitted.stability[9]
    for k in list(levels)[1:]:
        assert len(set(zip(levels[k - 1], levels[k], strict=True))) == k
