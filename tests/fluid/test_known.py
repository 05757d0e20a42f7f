import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from fluxplex import FluidClustering, InputError, load_clustering
from fluxplex.cli import main
from fluxplex.fluid.known import LEAK, diffuse


def few(classes, count=3):
    return np.where(pd.Series(classes).groupby(classes).cumcount() < count, classes, -1)


def test_diffusion_solves_its_equation():
    rng = np.random.default_rng(0)
    graph = rng.random((40, 40)) * (rng.random((40, 40)) < 0.2)
    graph, sources = graph + graph.T, np.eye(40)[:, :3]
    exact = np.linalg.solve((1 + LEAK) * np.diag(graph.sum(axis=1)) - graph, sources)
    assert diffuse(sparse.csr_array(graph), sources) == pytest.approx(exact, rel=0.03)


@pytest.mark.slow
def test_labels_follow_rings_and_keep_their_numbers():
    cells, ring = make_circles(500, noise=0.05, factor=0.5, random_state=0)
    classes = np.array([40, 7])[ring]
    model = FluidClustering().fit(cells, known=few(classes, 2))
    assert np.mean(model.labels_ == classes) > 0.99
    assert model.profiles_.index.tolist() == [7, 40]
    assert model.predict([[0.5, 0], [0, 1]]).tolist() == [7, 40]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_labels_that_agree_with_the_communities_do_not_spoil_them(seed):
    cells, classes = make_moons(400, noise=0.06, random_state=seed)
    alone = adjusted_rand_score(classes, FluidClustering(2).fit_predict(cells))
    steered = FluidClustering(2).fit_predict(cells, known=few(classes, 2))
    assert adjusted_rand_score(classes, steered) >= alone > 0.95


@pytest.mark.slow
def test_labels_choose_between_two_ways_to_part_the_rows():
    rng = np.random.default_rng(0)
    strong, weak = rng.integers(2, size=(2, 600))
    cells = rng.normal(np.column_stack([*[9 * strong] * 8, *[3 * weak] * 2]))
    for classes in (strong, weak):
        assert np.mean(FluidClustering().fit(cells, known=few(classes, 6)).labels_ == classes) > 0.9


@pytest.mark.slow
def test_names_stay_names_and_y_stays_ignored(sensor_table, tmp_path):
    table, kinds = sensor_table.drop(columns="kind"), sensor_table.kind
    model = FluidClustering().fit(table, known=kinds.where(kinds.index % 40 == 0))
    assert model.labels_.tolist() == kinds.tolist()
    model.save(tmp_path)
    assert load_clustering(tmp_path).predict(table).tolist() == kinds.tolist()
    assert set(FluidClustering().fit(table, kinds).labels_) == {0, 1, 2}


def test_the_first_row_to_label_is_of_the_class_that_has_no_label(sensors):
    cells, classes = sensors
    known = np.where(classes < 2, few(classes), -1)
    rows = FluidClustering().fit(cells, known=known).label_next_
    assert classes[rows[0]] == 2 and (known[rows] < 0).all() and len(set(rows)) == 20


@pytest.mark.parametrize(
    ("known", "message"),
    [([0, 1], "240 rows"), ([-1] * 240, "name 0 class"), ([3] + [None] * 239, "name 1 class")],
)
def test_unusable_labels_are_refused(sensors, known, message):
    with pytest.raises(InputError, match=message):
        FluidClustering().fit(sensors[0], known=known)


@pytest.mark.slow
def test_the_command_carries_the_names_and_scores_only_the_rest(sensor_table, tmp_path, capsys):
    seen = sensor_table.kind.where(sensor_table.index % 40 == 0)
    sensor_table.assign(seen=seen).to_csv(table := tmp_path / "t.csv", index=False)
    options = ["--known", "seen", "--label", "kind", "--out", str(tmp_path)]
    assert main(["cluster", str(table), *options]) == 0
    assert "accuracy 100.0%, ARI 1.000, NMI 1.000, on 234 rows" in capsys.readouterr().out
    found = pd.read_csv(tmp_path / "communities.csv")
    assert found.community.tolist() == sensor_table.kind.tolist()
    assert pd.read_csv(tmp_path / "profiles.csv").community.tolist() == ["elm", "fir", "oak"]
    suggested = pd.read_csv(tmp_path / "label_next.csv")
    assert suggested.seen.isna().all()
    assert suggested.kind.tolist() == sensor_table.kind[suggested.row].tolist()
