"""What the estimator says besides labels: confidence, novelty, repairs, profiles and its model."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from fluxplex import FluidClustering, InputError, load_clustering
from fluxplex.fluid import assignment
from fluxplex.fluid.profiles import Profiles


@pytest.fixture(scope="module")
def fitted(sensors):
    return FluidClustering().fit(sensors[0])


@pytest.mark.slow
def test_the_least_confident_fifth_holds_most_errors():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=900)
    cells = rng.normal(2.8 * np.eye(3)[classes]) @ rng.normal(size=(3, 8))
    model = FluidClustering(3).fit(rng.normal(cells, 0.2))
    wrong = pd.crosstab(model.labels_, classes).idxmax(axis=1).to_numpy()[model.labels_] != classes
    assert wrong.sum() > 20
    assert wrong[np.argsort(model.confidence_)[:180]].sum() > 0.7 * wrong.sum()


def test_probabilities_agree_with_labels_and_confidence(sensors):
    cells = sensors[0].copy()
    cells[7] = np.nan
    model = FluidClustering(6).fit(cells)  # some borders run through classes
    shares, usable = model.predict_proba(cells), model.labels_ >= 0
    assert shares.sum(axis=1) == pytest.approx(1) and shares.min() >= 0
    assert shares.argmax(axis=1)[usable].tolist() == model.labels_[usable].tolist()
    assert shares.max(axis=1)[usable] == pytest.approx(model.confidence_[usable], abs=1e-3)
    assert model.confidence_[7] == 0 < model.confidence_[usable].min() < 0.6


def test_a_wild_cell_and_an_unseen_class_are_novel_and_more_of_the_same_is_not(sensors):
    cells, classes = sensors
    model = FluidClustering().fit(cells[classes < 2][::2])
    wild = cells[1:24:2] + np.diag(15 * cells.std(axis=0))
    assert (model.novelty(wild) > 0.5).all()
    assert (model.novelty(cells[classes == 2]) > 0.5).mean() > 0.9
    assert (model.novelty(cells[classes < 2][1::2]) > 0.5).mean() < 0.08


def test_a_wild_row_is_novel_among_the_fitted_ones_too(sensors):
    cells = sensors[0].copy()
    cells[17, 4] += 100 * cells[:, 4].std()
    novelty = FluidClustering().fit(cells).novelty(cells)
    assert novelty.argmax() == 17 and 0.9 < novelty[17] <= 1


@pytest.mark.slow
def test_another_stretch_of_a_slow_log_is_not_novel():
    rng = np.random.default_rng(0)
    drift = pd.DataFrame(rng.normal(size=(6000, 5))).ewm(span=300).mean()[1000:]
    log = (drift / drift.std()).rolling(30, min_periods=1).mean().add_prefix("x")
    log += 8 * (np.arange(5000) // 125 % 2)[:, None] * np.array([1, 1, 0, 0, 0])
    log.index = pd.date_range("2024-01-01", periods=5000, freq="min")
    assert (FluidClustering(2).fit(log[:3000]).novelty(log[3000:]) > 0.5).mean() < 0.15


def test_repair_restores_gaps_and_spikes_and_leaves_the_rest(sensors, fitted):
    cells = sensors[0]
    damaged = cells.copy()
    damaged[::5, 2], damaged[1::20, 9] = np.nan, cells[1::20, 9] + 30 * cells[:, 9].std()
    repaired = fitted.repair(damaged)
    assert (abs(repaired - cells) / cells.std(axis=0)).max() < 0.5
    assert np.mean(repaired[damaged == cells] == cells[damaged == cells]) > 0.99
    assert np.isnan(damaged[0, 2])


@pytest.mark.slow
def test_a_frame_is_repaired_as_a_frame_with_its_categories(sensor_table):
    table = sensor_table.astype({"kind": "category"}).set_axis(range(500, 740))
    table["note"] = [f"tree {place}" for place in range(240)]
    damaged = table.assign(kind=table.kind.mask(table.index % 10 == 0))
    repaired = FluidClustering().fit(damaged).repair(damaged.iloc[:, ::-1])
    assert list(repaired) == list(table)[::-1] and not repaired.isna().any(axis=None)
    pd.testing.assert_frame_equal(repaired[["kind", "note"]], table[["kind", "note"]])


def test_profiles_are_the_means_of_the_repaired_rows(sensor_table):
    table = sensor_table.drop(columns="kind")
    model = FluidClustering().fit(table)
    means = model.repair(table).groupby(model.labels_).mean().rename_axis("community")
    pd.testing.assert_frame_equal(model.profiles_, means, rtol=1e-5)


def test_distinctions_follow_cohens_d_in_any_blocks():
    rng = np.random.default_rng(0)
    labels = rng.integers(-1, 2, 3000)
    cells = rng.normal(1e9 + np.outer(labels == 1, [0, 300, -2, 0.1]), [1, 100, 1, 1])
    cells[::9, 1] = np.nan
    profiles = Profiles(2, cells[1])
    for rows in np.array_split(np.arange(3000), 7):
        profiles.add(cells[rows], labels[rows])
    first, second = profiles.distinctions()[1]
    assert (first.feature, second.feature) == (1, 2)
    means = [np.nanmean(cells[labels == own, 1] - 1e9) for own in (1, 0)]
    assert [first.mean - 1e9, first.elsewhere - 1e9] == pytest.approx(means, abs=1e-5)


def test_levels_are_nested_and_hold_the_chosen_one(fitted):
    assert fitted.levels_[fitted.n_clusters_].tolist() == fitted.labels_.tolist()
    assert list(fitted.stability_) == list(fitted.levels_) == sorted(fitted.levels_)
    levels = pd.DataFrame(fitted.levels_)
    assert len(levels.drop_duplicates()) == levels.iloc[:, -1].nunique()


@pytest.mark.slow
def test_windows_and_codes_are_keywords():
    rng = np.random.default_rng(0)
    states = np.repeat(rng.integers(2, size=60), 40)
    log = rng.normal(0, 1 + 4 * states[:, None], (2400, 3))
    log[::17, 0] = 77
    model = FluidClustering(2, window=40, missing=77).fit(log)
    assert adjusted_rand_score(states, model.labels_) == 1
    assert model.predict(log[:400]).tolist() == model.labels_[:400].tolist()
    assert abs(model.profiles_["column 1 mean"]).max() < 1


@pytest.mark.slow
@pytest.mark.parametrize("method", ["robust", "paper"])
def test_a_saved_model_answers_alike(sensor_table, tmp_path, method):
    table = sensor_table.drop(columns="kind")
    model = FluidClustering(3, method=method, random_state=4).fit(table)
    model.save(tmp_path / "trees.model")
    loaded = load_clustering(tmp_path / "trees.model")
    assert (loaded.method, loaded.random_state, loaded.n_clusters_) == (method, 4, 3)
    assert np.mean(loaded.predict(table.iloc[:, ::-1]) == model.labels_) >= 0.99
    for name in ("predict_proba", "novelty", "repair"):
        np.testing.assert_array_equal(getattr(loaded, name)(table), getattr(model, name)(table))
    pd.testing.assert_frame_equal(loaded.profiles_, model.profiles_)
    with pytest.raises(InputError, match="'s3', 's7'"):
        loaded.predict(table.drop(columns=["s3", "s7"]))


def test_a_model_of_the_first_format_still_answers(pytestconfig):
    model = load_clustering(pytestconfig.rootpath / "tests/fixtures/clustering")
    rows = np.array([[0, 0.5, np.nan], [9, 8.5, 9], [9, 90, 9]])
    assert model.predict(rows[:2]).tolist() == [0, 1]
    assert (model.novelty(rows) > 0.5).tolist() == [False, False, True]


def test_other_files_are_no_models(fitted, tmp_path):
    fitted.save(tmp_path)
    whole, arrays = (tmp_path / "model.npz").read_bytes(), dict(np.load(tmp_path / "model.npz"))
    newer = json.loads(bytes(arrays["index"])) | {"format_version": 99}
    np.savez(tmp_path / "newer.npz", index=np.frombuffer(json.dumps(newer).encode(), "u1"))
    np.savez(tmp_path / "pickle.npz", index=np.array([{}]))
    (tmp_path / "cut.npz").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    (tmp_path / "empty").mkdir()
    for name, message in {
        "newer.npz": "upgrade fluxplex",
        "pickle.npz": "damaged",
        "cut.npz": "damaged",
        "table.csv": "not a fluxplex clustering model",
        "empty": "holds no model.npz",
        "absent": "no such file",
    }.items():
        with pytest.raises(InputError, match=message):
            load_clustering(tmp_path / name)


@pytest.mark.slow
def test_new_rows_take_bounded_memory_and_blocks_change_nothing(sensors, fitted, monkeypatch):
    cells = np.random.default_rng(0).normal(np.tile(sensors[0], (170, 1)), 0.05)
    whole = fitted.predict(cells)
    monkeypatch.setattr(assignment, "BLOCK_CELLS", 1)
    peaks = []
    for rows in (4000, 40_000):
        tracemalloc.start()
        assert np.mean(fitted.predict(cells[:rows]) == whole[:rows]) > 0.9999
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < cells.nbytes / 2
