"""The published method against a slow, literal reading of its equations."""

from itertools import product
from math import exp, log, sinh

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg
from scipy.cluster.vq import kmeans
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from fluxplex import FluidClustering
from fluxplex.fluid.methods import Paper
from fluxplex.fluid.paper.permeability import knee
from fluxplex.fluid.transition import transition_probabilities

KERNELS = {
    "gaussian": lambda a, b: exp(-((a - b) ** 2) / 2),
    "euclidean": lambda a, b: abs(a - b),
    "linear": lambda a, b: a * b + 1,
    "polynomial": lambda a, b: (a * b + 1) ** 2,
}


def equation_13(velocities, diffusivities, j):
    others = [m for m in range(len(velocities)) if m != j]
    v_minus = sum(velocities[m] for m in others) / len(others)
    b_minus = sum(diffusivities[m] for m in others) / len(others)
    plus, minus = velocities[j] / (2 * diffusivities[j]), v_minus / (2 * b_minus)

    def term(v, sign):
        return abs(v) * exp(sign * v) / sinh(abs(v)) if v else 1

    return term(plus, 1) / (term(plus, 1) + term(minus, -1))


def equation_16(x, y):
    """On three quantile bins of each whole column, less the bias of a finite sample."""
    a, b = ((3 * (np.argsort(np.argsort(c)) + 0.5) // np.isfinite(c).sum()) for c in (x, y))
    both = np.isfinite(x + y)
    a, b = a[both], b[both]
    total = 0
    for i, j in product(range(3), repeat=2):
        if joint := np.mean((a == i) & (b == j)):
            total += joint * log(joint / (np.mean(a == i) * np.mean(b == j)))
    return max(total - 4 / (2 * both.sum()), 0)


def laplacian(weights):
    root = np.diag(weights.sum(axis=1) ** -0.5)
    return np.eye(len(weights)) - root @ weights @ root


def kneedle(values):
    x, y = np.linspace(0, 1, len(values)), (values - values[0]) / (values[-1] - values[0])
    return int(np.argmax(abs(y - x))) + 1


def literal_selection(x, kernel):
    n = x.shape[1]
    shared = np.array(
        [[equation_16(x[:, a], x[:, b]) * (a != b) for b in range(n)] for a in range(n)]
    )
    selected = np.zeros(x.shape, bool)
    for m, row in enumerate(x):
        seen = np.flatnonzero(np.isfinite(row))
        local = np.array([[KERNELS[kernel](row[a], row[b]) for b in seen] for a in seen])
        pair = [
            laplacian(w) + 1e-3 * np.eye(len(seen)) for w in (local, shared[np.ix_(seen, seen)])
        ]
        values, vectors = linalg.eigh(*pair)
        for matrix in pair:  # eq. 19 is at its minimum, 0
            product_ = vectors.T @ matrix @ vectors
            assert np.log(product_.diagonal()).sum() == pytest.approx(
                np.linalg.slogdet(product_)[1], abs=1e-6
            )
        h = vectors[:, : max(3, kneedle(values))]
        for centre in kmeans(h, h.shape[1], iter=1, seed=0)[0]:
            selected[m, seen[np.linalg.norm(h - centre, axis=1).argmin()]] = True
    return selected


def literal_q(x, selected):
    n = len(x)
    d = np.full((n, n), np.nan)
    for i, j in product(range(n), repeat=2):
        if (k := selected[i] & selected[j]).any():
            d[i, j] = np.linalg.norm((x[i] - x[j])[k])
    v = -np.nan_to_num(d / np.nanmax(d), nan=1)
    p = np.zeros((n, n))
    for i in range(n):
        neighbours = [j for j in range(n) if j != i]
        for place, j in enumerate(neighbours):
            p[i, j] = equation_13(v[i, neighbours], np.ones(n - 1), place)
    q = p / p.sum(axis=0)
    return (q + q.T) / 2


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_stage_follows_the_equations(sensors, kernel):
    cells = sensors[0][::5].copy()
    cells[np.random.default_rng(0).random(cells.shape) < 0.05] = np.nan
    x = (cells - np.nanmin(cells, 0)) / (np.nanmax(cells, 0) - np.nanmin(cells, 0))
    model = FluidClustering(3, method="paper", kernel=kernel).fit(cells)

    selected = literal_selection(x, kernel)
    # A cluster of two features has two equally near its centre, and rounding picks one.
    assert np.mean(model.cell_trust_ == selected) > 0.9
    assert model.cell_trust_.sum(axis=1).tolist() == selected.sum(axis=1).tolist()
    assert not model.cell_trust_[np.isnan(cells)].any()
    q = literal_q(x, model.cell_trust_ > 0)
    np.testing.assert_allclose(model.affinity_matrix_, q, atol=1e-8)
    values, vectors = linalg.eigh(laplacian(q))
    np.testing.assert_allclose(model.eigenvalues_, values, atol=1e-7)
    labels = KMeans(3, n_init=10, random_state=0).fit_predict(vectors[:, :3])
    assert adjusted_rand_score(labels, model.labels_) == 1
    assert model.set_params(n_clusters="auto").fit(cells).n_clusters_ == kneedle(values)


@given(st.lists(st.tuples(st.floats(0, 5), st.floats(0.1, 3)), min_size=2, max_size=8))
def test_the_stable_form_equals_equation_13(edges):
    distances, diffusivities = np.array(edges).T
    expected = [equation_13(-distances, diffusivities, j) for j in range(len(edges))]
    found = transition_probabilities(distances[None], diffusivities[None])[0]
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_equation_13_survives_what_overflows_as_printed():
    found = transition_probabilities(np.array([[1.0, 5000.0]]), np.ones((1, 2)))[0]
    assert found[0] == pytest.approx(1 / (np.e - 1) / (1 / (np.e - 1) + 5000))
    assert found[1] == 0


def test_a_spectrum_with_no_knee_means_one_community():
    assert knee(np.linspace(0, 1, 20)) == 1
    assert knee(np.array([0, 0.01, 0.02, 0.9, 0.95, 1, 1, 1])) == 4


def test_rows_beyond_the_landmarks_follow_their_nearest(sensors):
    cells = sensors[0]
    fitted = Paper(landmarks=100).fit(cells, 3, 0)
    assert fitted.flow.affinity.shape == (100, 100)
    others = np.setdiff1d(np.arange(len(cells)), fitted.flow.rows)
    x, s, rows = fitted.permeability.values, fitted.permeability.trust, fitted.flow.rows
    for row in others:
        shared = s[row] * s[rows]
        d = np.where(shared.any(axis=1), np.linalg.norm(shared * (x[row] - x[rows]), axis=1), 9)
        assert d[fitted.flow.placement.neighbours[row, 0]] == pytest.approx(d.min(), abs=1e-6)
    assert fitted.labels[rows].tolist() == fitted.cut.labels.tolist()
