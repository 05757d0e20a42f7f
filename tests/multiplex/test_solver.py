"""The solver against closed forms and LAPACK, on the graphs that trouble eigensolvers."""

import networkx as nx
import numpy as np
import pytest
from scipy import linalg, sparse

from fluxplex.errors import InputError
from fluxplex.spectral import lanczos, solver
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.curve import gap_curve
from fluxplex.spectral.diffusion import decay
from fluxplex.spectral.elimination import eliminate, substitute
from fluxplex.spectral.modes import lambda2
from fluxplex.spectral.undirected import onset_coupling, transition_coupling

LIMIT = Coupling()


def gap_of(layers, coupling=None):
    return lambda2(layers, LIMIT.at(coupling))


def adjacency(graph, orders=0, seed=0):
    upper = sparse.triu(nx.to_scipy_sparse_array(graph, dtype=float), format="csr")
    upper.data *= 10 ** np.random.default_rng(seed).uniform(0, orders, upper.nnz)
    return upper + upper.T


def path_gap(size):
    return 4 * np.sin(np.pi / 2 / size) ** 2


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: nx.path_graph(2), 2),
        (lambda: nx.path_graph(30_000), path_gap(30_000)),
        (lambda: nx.cycle_graph(1_000), path_gap(500)),  # twice
        (lambda: nx.grid_2d_graph(90, 90), path_gap(90)),  # twice
        (lambda: nx.hypercube_graph(9), 2),  # nine times
        (lambda: nx.star_graph(3_000), 1),  # all but two
        (lambda: nx.complete_graph(250), 250),  # all but one
    ],
)
def test_closed_forms(make, expected):
    assert gap_of([adjacency(make())]) == pytest.approx(expected, rel=1e-10, abs=0)


GRAPHS = {
    "hangs networkx": lambda seed: nx.random_regular_graph(5, 100, seed=2 + seed),
    "expander": lambda seed: nx.random_regular_graph(3, 700, seed=seed),
    "hubs": lambda seed: nx.barabasi_albert_graph(700, 2, seed=seed),
    "barbell": lambda seed: nx.barbell_graph(40 + seed, 160 - 2 * seed),
}


@pytest.mark.parametrize("orders", [0, 6])
@pytest.mark.parametrize("kind", GRAPHS)
def test_against_lapack(dense, kind, orders):
    layers = [adjacency(GRAPHS[kind](seed), orders, seed) for seed in (0, 1)]
    arrays = [layer.toarray() for layer in layers]
    noise = 1e-13 * max(array.sum(axis=1).max() for array in arrays)  # LAPACK's own
    for coupling in (None, 10 ** (orders / 2)):
        expected = dense.gap(arrays, coupling)
        assert gap_of(layers, coupling) == pytest.approx(expected, rel=1e-9, abs=noise)
    gap = gap_of(layers) * 0.9
    assert dense.gap(arrays, onset_coupling(layers, LIMIT, gap)) == pytest.approx(
        gap, rel=1e-9, abs=noise
    )
    w = transition_coupling(layers, LIMIT)
    assert gap_of(layers, w * 0.999) == pytest.approx(2 * w * 0.999, rel=1e-8, abs=0)
    assert gap_of(layers, w * 1.01) < 2 * w * 1.01 * (1 - 1e-5)


def test_a_gap_far_below_what_lapack_resolves():
    """A path's pseudoinverse is known, and its largest eigenvalue is well conditioned."""
    layer = adjacency(nx.path_graph(600), orders=11)
    positions = np.r_[0, np.cumsum(1 / layer.diagonal(1))]
    centring = np.eye(600) - 1 / 600
    inverse = -centring @ abs(positions[:, None] - positions) @ centring / 2
    assert gap_of([layer]) * np.linalg.eigvalsh(inverse)[-1] == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize("size", [5, 300, 900])
def test_extreme_couplings(size):
    layers = [adjacency(nx.path_graph(size)), *[adjacency(nx.star_graph(size - 1), 1)] * 2]
    for coupling in (1e12, 1e16, 1e200):
        assert gap_of(layers, coupling) == pytest.approx(gap_of(layers), rel=1e-9)
    assert gap_of(layers, 1e-12) == pytest.approx(3e-12, rel=1e-9, abs=0)


def test_the_onset_is_not_mistaken_for_a_higher_solution(dense):
    """λ = 2w is always an eigenvalue, so w = gap / 2 always solves the onset's equation."""
    for seed in range(30):
        layers = [adjacency(nx.path_graph(3), 9, [seed, layer]) for layer in (0, 1)]
        gap = gap_of(layers) / 2
        found = dense.gap([layer.toarray() for layer in layers], onset_coupling(layers, LIMIT, gap))
        assert found == pytest.approx(gap, rel=1e-5)


def test_a_weak_leaf_does_not_hide_a_slower_pair():
    graph = nx.random_regular_graph(6, 2_500, seed=0)
    graph.add_weighted_edges_from([(0, "leaf", 1e-6), (1, "a", 1.9e-6), ("a", "b", 1)])
    assert gap_of([adjacency(graph)]) == pytest.approx(0.95e-6, rel=2e-2)


def test_an_unconverged_value_is_never_returned(monkeypatch):
    monkeypatch.setattr(solver, "MAX_STEPS", 20)
    monkeypatch.setattr(lanczos, "_MAX_STEPS", 20)
    with pytest.raises(InputError, match="did not converge"):
        gap_of([adjacency(GRAPHS["expander"](0))])


def test_elimination_is_exact_on_a_tree(dense):
    tree = adjacency(nx.random_labeled_tree(200, seed=0), orders=3)
    upper = sparse.triu(tree)
    ends = np.column_stack([upper.row, upper.col]).astype(np.int32)
    b = np.linspace(-1, 1, 200)
    x = substitute(eliminate(ends, upper.data, 200), b.copy())
    np.testing.assert_allclose(dense.laplacian(tree.toarray()) @ x, b, atol=1e-8)


@pytest.mark.parametrize("size", [3, 40])
def test_diffusion_follows_the_matrix_exponential(dense, size):
    layers = [adjacency(nx.path_graph(size), 2), adjacency(nx.star_graph(size - 1), 2)]
    start = np.random.default_rng(1).standard_normal((2, size))
    times = np.linspace(0, 8 / gap_of(layers, 3), 9)
    matrix, x = dense.supra([layer.toarray() for layer in layers], 3), start.ravel() - start.mean()
    expected = [np.linalg.norm(linalg.expm(-t * matrix) @ x) / np.linalg.norm(x) for t in times]
    np.testing.assert_allclose(decay(layers, Coupling(3), start, times), expected, rtol=1e-4)


@pytest.mark.parametrize("size", [30, 1_200])
def test_the_simulated_rate_is_lambda2(size):
    layers = [adjacency(nx.path_graph(size), 1, seed) for seed in (0, 1)]
    gap = gap_of(layers, 0.5)
    start = np.random.default_rng(1).standard_normal((2, size))
    times = np.array([9, 10]) / gap
    early, late = decay(layers, Coupling(0.5), start, times)
    assert np.log(early / late) / np.diff(times)[0] == pytest.approx(gap, rel=1e-6)


@pytest.mark.parametrize("orders", [0, 6])
def test_the_drawn_curve_is_lambda2_where_eigenvectors_cross(dense, orders):
    graphs = nx.path_graph(80), nx.gnm_random_graph(80, 100, seed=1), nx.star_graph(79)
    layers = [adjacency(graph, orders, seed) for seed, graph in enumerate(graphs)]
    couplings, gaps = (part[::10] for part in gap_curve(layers, LIMIT, []))
    expected = [dense.gap([layer.toarray() for layer in layers], w) for w in couplings]
    np.testing.assert_allclose(gaps, expected, atol=0.002 * gap_of(layers))


def test_the_simulation_of_an_expander_by_plain_steps(dense):
    layer = adjacency(nx.random_regular_graph(8, 300, seed=0))
    start, times = np.random.default_rng(0).standard_normal(300), np.linspace(0, 3, 5)
    rates, modes = np.linalg.eigh(dense.laplacian(layer.toarray()))
    x = (start - start.mean()) / np.linalg.norm(start - start.mean())
    expected = np.linalg.norm((x @ modes)[1:] * np.exp(-np.outer(times, rates[1:])), axis=1)
    np.testing.assert_allclose(decay([layer], LIMIT, start[None], times), expected, rtol=1e-3)


def test_the_drawn_curve_stays_at_its_limit_up_to_any_coupling():
    layers = [adjacency(nx.path_graph(6)), adjacency(nx.star_graph(5))]
    couplings, gaps = gap_curve(layers, LIMIT, [1e16])
    np.testing.assert_allclose(gaps[couplings > 1e6], gap_of(layers), rtol=1e-3)
