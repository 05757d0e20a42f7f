import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.sparse.csgraph import connected_components

import fluxplex
from fluxplex.ensembles.lanczos import layer_and_mean_gaps


def laplacian(weights):
    return np.diag(weights.sum(axis=1)) - weights


def lapack(layers):
    layers = layers.astype(float)
    return [np.linalg.eigvalsh(laplacian(a))[1] for a in (*layers, layers.mean(axis=0))]


def dense(graph):
    return np.array(graph.get_adjacency().data, bool)


@given(st.integers(2, 70), st.lists(st.floats(0, 1), min_size=1, max_size=5), st.integers(0, 2**32))
def test_any_size_agrees_with_lapack_and_zero_means_disconnected(n, p, seed):
    (layers,) = adjacency = fluxplex.sample_multiplexes(n, [p], seed)
    (gaps,) = fluxplex.spectral_gaps(adjacency)
    np.testing.assert_allclose(gaps, lapack(layers), rtol=0, atol=1e-9)
    pieces = [connected_components(a)[0] for a in (*layers, layers.any(axis=0))]
    assert list(gaps == 0) == [count > 1 for count in pieces]


@pytest.mark.parametrize(("n", "count"), [(12, 3000), (50, 1000), (100, 100), (500, 4)])
def test_the_kernel_itself_answers_nearly_always_and_rightly(n, count):
    p = np.random.default_rng(n).beta(0.5, 0.5, (count, 2))  # most near empty and near complete
    adjacency, gaps = fluxplex.sample_multiplexes(n, p, 1), np.empty((count, 3))
    layer_and_mean_gaps(adjacency.view(np.uint8), np.random.default_rng(0).normal(size=n), gaps)
    errors = abs(gaps - [lapack(layers) for layers in adjacency])
    assert np.isnan(errors).mean() < 0.1
    assert np.nanmax(errors) < 1e-9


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


@pytest.mark.parametrize("coupling", [0.01, 1, 1000])
def test_finite_coupling_is_the_supra_laplacian(coupling):
    (layers,) = adjacency = fluxplex.sample_multiplexes(15, [[0.3, 0.4, 0.1]], 0)
    supra = block_diag(*[laplacian(a.astype(float)) for a in layers])
    supra += coupling * np.kron(3 * np.eye(3) - 1, np.eye(15))
    gap = fluxplex.spectral_gaps(adjacency, coupling)[0, -1]
    assert gap == pytest.approx(np.linalg.eigvalsh(supra)[1], abs=1e-9)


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
