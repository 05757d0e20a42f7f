from fractions import Fraction

import igraph
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.sparse.csgraph import connected_components

import fluxplex
from fluxplex.ensembles.lanczos import multiplex_gaps


def laplacian(weights):
    return np.diag(weights.sum(axis=1)) - weights


def lapack(layers):
    layers = layers.astype(float)
    return [np.linalg.eigvalsh(laplacian(a))[1] for a in (*layers, layers.mean(axis=0))]


def dense(graph):
    return np.array(graph.get_adjacency().data, bool)


@pytest.mark.slow
@given(st.integers(2, 70), st.lists(st.floats(0, 1), min_size=1, max_size=5), st.integers(0, 2**32))
def test_any_size_agrees_with_lapack_and_zero_means_disconnected(n, p, seed):
    (layers,) = adjacency = fluxplex.sample_multiplexes(n, [p], seed)
    (gaps,) = fluxplex.spectral_gaps(adjacency)
    np.testing.assert_allclose(gaps, lapack(layers), rtol=0, atol=1e-9)
    pieces = [connected_components(a)[0] for a in (*layers, layers.any(axis=0))]
    assert list(gaps == 0) == [count > 1 for count in pieces]


@pytest.mark.slow
@pytest.mark.parametrize(("n", "count"), [(12, 3000), (50, 1000), (100, 100), (500, 4)])
def test_the_kernel_itself_answers_nearly_always_and_rightly(n, count):
    p = np.random.default_rng(n).beta(0.5, 0.5, (count, 2))  # most near empty and near complete
    adjacency, gaps = fluxplex.sample_multiplexes(n, p, 1), np.full((count, 4), np.nan)
    start = np.random.default_rng(0).normal(size=(2, n))
    multiplex_gaps(adjacency.view(np.uint8), np.full(count, np.inf), start, gaps)
    errors = abs(gaps[:, :3] - [lapack(layers) for layers in adjacency])
    assert np.isnan(errors).mean() < 0.1
    assert np.nanmax(errors) < 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("n", [2, 3, 32, 33, 64, 400])
def test_closed_forms(n):
    known = [
        (igraph.Graph(n), 0),
        (igraph.Graph.Full(n), n),
        (igraph.Graph.Ring(n, circular=False), 2 - 2 * np.cos(np.pi / n)),
        (igraph.Graph.Star(n), 1 if n > 2 else 2),
        (igraph.Graph.Full(n // 2) + igraph.Graph.Full(n - n // 2), 0),
    ]
    gaps = fluxplex.spectral_gaps([[dense(graph) for graph, _ in known]])
    np.testing.assert_allclose(gaps[0, :-1], [gap for _, gap in known], rtol=1e-9)


@pytest.mark.parametrize("tail", range(1, 12))
def test_nearly_repeated_lowest_eigenvalues(tail):
    """Three equal arms repeat λ2; a change far from their tips splits it by very little."""
    graph = igraph.Graph.Full(30)
    for root in range(3):
        first = graph.vcount()
        graph += igraph.Graph.Ring(tail, circular=False)
        graph.add_edge(root, first)
    graph.delete_edges([(0, 29)])
    layers = dense(graph)[None]
    np.testing.assert_allclose(
        fluxplex.spectral_gaps([layers])[0], lapack(layers), atol=1e-10, rtol=0
    )


def test_more_layers_than_a_byte_counts():
    adjacency = fluxplex.sample_multiplexes(5, np.full((1, 300), 0.95), 0)
    np.testing.assert_allclose(
        fluxplex.spectral_gaps(adjacency)[0], lapack(adjacency[0]), atol=1e-9
    )


def supra_laplacian(layers, coupling):
    count, n = layers.shape[:2]
    within = block_diag(*[laplacian(a.astype(float)) for a in layers])
    return within + coupling * np.kron(count * np.eye(count) - 1, np.eye(n))


@pytest.mark.slow
@given(st.integers(2, 40), st.lists(st.floats(0, 1), min_size=2, max_size=4), st.floats(-10, 4.6))
def test_finite_coupling_is_the_supra_laplacian(n, p, exponent):
    (layers,) = adjacency = fluxplex.sample_multiplexes(n, [p], n)
    *own, gap = fluxplex.spectral_gaps(adjacency, 10**exponent)[0]
    expected = np.linalg.eigvalsh(supra_laplacian(layers, 10**exponent))[1]
    np.testing.assert_allclose([*own, gap], [*lapack(layers)[:-1], expected], rtol=0, atol=1e-9)
    assert (gap > 0) == (connected_components(layers.any(axis=0))[0] == 1)


@pytest.mark.parametrize("coupling", [0.3, 5, 300])
def test_the_kernel_itself_answers_at_a_finite_coupling(coupling):
    adjacency = fluxplex.sample_multiplexes(30, np.random.default_rng(0).random((100, 2)), 0)
    start, gaps = np.random.default_rng(0).normal(size=(2, 30)), np.full((100, 4), np.nan)
    multiplex_gaps(adjacency.view(np.uint8), np.full(100, float(coupling)), start, gaps)
    assert np.isnan(gaps[:, -1]).mean() < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("coupling", [100, 3e3, 1e8, 1e15, 1e308])
def test_equal_layers_tie_at_any_strong_coupling(coupling, directed):
    layer = fluxplex.sample_multiplexes(20, np.full((60, 1), 0.4), 0, directed=directed)
    gaps = fluxplex.spectral_gaps(layer.repeat(2, axis=1), coupling, directed=directed)
    np.testing.assert_allclose(gaps[:, 2], gaps[:, 0], rtol=1e-10)
    assert gaps.all() and fluxplex.superdiffusive(gaps).all()


@pytest.mark.parametrize("coupling", [1e-300, 1e-12, 1e-3, 1, 1e3, 1e6, 1e9, 1e15])
def test_two_edges_in_two_layers_are_right_at_any_coupling(coupling):
    """In exact arithmetic, a characteristic polynomial first changes its sign at the answer."""
    layers = np.zeros((1, 2, 3, 3), bool)
    layers[0, 0, [0, 1], [1, 0]] = layers[0, 1, [1, 2], [2, 1]] = True
    # Under the swap of the layers and of nodes 0 and 2, the mode is odd or even. These are the
    # characteristic polynomials of the two halves, the even one without its root 0.
    w, exact = Fraction(coupling), []
    for sign in (1, -1):
        half = np.array([[1, -1, 0], [-1, 1, 0], [0, 0, 0]]) + w * (
            np.eye(3, dtype=int) - sign * np.eye(3, dtype=int)[::-1]
        )
        minors = sum(half[i, i] * half[j, j] - half[i, j] ** 2 for i, j in ((0, 1), (0, 2), (1, 2)))
        (a, b, c), (_, d, e), (*_, f) = half
        determinant = a * (d * f - e * e) - b * (b * f - e * c) + c * (b * e - d * c)
        exact.append([1, -np.trace(half), minors, -determinant][: 4 - (sign == 1)])
    gap = Fraction(fluxplex.spectral_gaps(layers, coupling)[0, -1])
    slack = Fraction(1, 10**9) if coupling > 1e-6 else Fraction(1, 10**6)

    def signs(x):
        return [sum(k * x**power for power, k in enumerate(p[::-1])) > 0 for p in exact]

    assert signs(0) == signs(gap * (1 - slack)) != signs(gap * (1 + slack))


@pytest.mark.slow
@given(
    st.integers(2, 14),
    st.lists(st.floats(0, 0.7), min_size=2, max_size=3),
    st.sampled_from([0.2, 3, 1e5, np.inf]),
)
def test_directed_gaps_are_those_of_analyze(n, p, coupling):
    (layers,) = adjacency = fluxplex.sample_multiplexes(n, [p], n, directed=True)
    assume(layers.any())
    (gaps,) = fluxplex.spectral_gaps(adjacency, coupling, directed=True)
    result = fluxplex.analyze(fluxplex.Multiplex.from_layers(list(layers)), coupling)
    expected = [*(layer.lambda2 for layer in result.layers), result.lambda2]
    np.testing.assert_allclose(gaps, expected, rtol=1e-6)


def test_directed_closed_forms():
    cycle, angle = np.roll(np.eye(12), 1, axis=1), np.pi / 6
    gaps = fluxplex.spectral_gaps([[cycle, cycle.T]], np.sin(angle), directed=True)
    np.testing.assert_allclose(gaps[0], 1 - np.cos(angle) + [0, 0, np.sin(angle)])
    path = np.eye(60, k=1)  # as a whole, this matrix defeats LAPACK
    np.testing.assert_allclose(fluxplex.spectral_gaps([[path, path]], 5, directed=True), 1)


def test_equal_layers_tie_and_a_tie_is_positive():
    layer = fluxplex.sample_multiplexes(40, np.full((200, 1), 0.5), 0)
    assert fluxplex.superdiffusive(fluxplex.spectral_gaps(layer.repeat(3, axis=1))).all()


@pytest.mark.parametrize(
    ("adjacency", "cause"),
    [
        (np.zeros((2, 3, 3)), "shape"),
        ([[[[0, 1], [0, 0]]]], "symmetric"),
        ([[[[1, 0], [0, 0]]]], "diagonal"),
        ([[[[0, 0.5], [0.5, 0]]]], "only 0 and 1"),
        (np.zeros((1, 2, 1, 1)), "two nodes"),
    ],
)
def test_bad_matrices_are_refused(adjacency, cause):
    with pytest.raises(fluxplex.InputError, match=cause):
        fluxplex.spectral_gaps(adjacency)
