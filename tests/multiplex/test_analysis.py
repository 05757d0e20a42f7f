"""Verdicts and closed forms, on small random multiplexes and on named cases."""

import itertools

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse

from fluxplex import InputError, Multiplex, analyze

STAR = np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
FIRST = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])


@st.composite
def multiplexes(draw, layers=(2, 4), nodes=(2, 9)):
    """Dense layers. Few nodes and few distinct weights make ties and symmetries common."""
    shape = draw(st.integers(*layers)), *[draw(st.integers(*nodes))] * 2
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    weights = rng.choice(draw(st.sampled_from([[1.0], [1, 2], [0.01, 0.3, 7]])), shape)
    upper = np.triu(weights * (rng.random(shape) < draw(st.sampled_from([0.3, 0.6, 0.9]))), 1)
    return upper + upper.transpose(0, 2, 1)


def result_of(layers, coupling=None):
    return analyze(Multiplex.from_layers(layers), coupling)


@pytest.mark.parametrize(
    ("layers", "verdict", "superdiffusive", "index"),
    [
        ([STAR, PATH], "faster", True, 0.5),
        ([PATH, PATH], "tie", True, 0),
        ([PATH, 3 * PATH], "slower", False, -1 / 3),
        ([FIRST, PATH - FIRST], "connects", True, None),
        ([FIRST, FIRST], "disconnected", False, None),
        ([0 * FIRST, 0 * FIRST], "disconnected", False, None),
    ],
)
def test_verdicts(layers, verdict, superdiffusive, index):
    result = result_of(layers)
    assert (result.verdict, result.superdiffusive) == (verdict, superdiffusive)
    assert result.index == pytest.approx(index)
    assert (result.onset_coupling is not None) == (verdict == "faster")


@given(multiplexes(), st.sampled_from([None, 1e-4, 0.3, 1, 1e4]))
def test_every_gap_matches_lapack(dense, layers, coupling):
    result = result_of(layers, coupling)
    found = [result.lambda2, *(x.lambda2 for x in (*result.layers, *result.pairs.values()))]
    expected = [dense.gap(layers, coupling), *(dense.gap([layer]) for layer in layers)]
    expected += [dense.gap(pair, coupling) for pair in itertools.combinations(layers, 2)]
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-10)
    assert result.lambda2 <= result.limit.lambda2 * (1 + 1e-9)


@settings(max_examples=200)
@given(multiplexes(layers=(2, 2)))
def test_the_closed_forms_for_two_layers(dense, layers):
    result = result_of(layers)
    first, second = map(dense.laplacian, layers)
    mean, half = (first + second) / 2, (first - second) / 2
    if all(layer.lambda2 for layer in result.layers):
        expected = np.linalg.eigvalsh(first @ np.linalg.pinv(mean, 1e-12) @ second)[1] / 2
        assert result.transition_coupling == pytest.approx(expected, rel=1e-8)
    else:
        assert result.transition_coupling is None
    if result.verdict == "faster":
        shifted = mean - result.best_layer.lambda2 * np.eye(len(mean))
        expected = np.linalg.eigvalsh(half @ np.linalg.inv(shifted) @ half - shifted)[-1] / 2
        assert result.onset_coupling == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("count", [3, 5])
def test_the_onset_with_more_layers(dense, count):
    layers = [
        nx.to_numpy_array(nx.random_regular_graph(3, 14, seed), range(14)) for seed in range(count)
    ]
    result = result_of(layers)
    assert dense.gap(layers, result.onset_coupling) == pytest.approx(result.best_layer.lambda2)
    assert result_of(layers, result.onset_coupling * 0.99).verdict == "slower"
    assert result_of(layers, result.onset_coupling * 1.01).verdict == "faster"


@given(multiplexes(), st.sampled_from([1e-200, 1e-9, 1 / 3, 1e12, 1e200]), st.randoms())
def test_neither_unit_nor_order_matters(layers, unit, random):
    order = random.sample(range(layers.shape[1]), layers.shape[1])
    before, after = result_of(layers), result_of(unit * layers[::-1][:, order][:, :, order])
    assert after.verdict == before.verdict
    assert after.lambda2 / unit == pytest.approx(before.lambda2)
    assert (after.onset_coupling or 0) / unit == pytest.approx(before.onset_coupling or 0)


@given(multiplexes(layers=(2, 3), nodes=(3, 7)))
def test_the_core_is_the_largest_set_that_every_layer_connects(layers):
    assume(layers.any())
    graphs, nodes = [nx.from_numpy_array(layer) for layer in layers], range(layers.shape[1])
    sets = (subset for size in nodes for subset in itertools.combinations(nodes, size + 1))
    connected = [x for x in sets if all(nx.is_connected(graph.subgraph(x)) for graph in graphs)]
    multiplex = Multiplex.from_layers(layers)
    assert len(multiplex.largest().nodes) == max(
        map(len, nx.connected_components(nx.compose_all(graphs)))
    )
    if len(connected[-1]) == 1:
        with pytest.raises(InputError, match="core is empty"):
            multiplex.core()
    else:
        core = tuple(map(int, multiplex.core().nodes))
        assert core in connected and len(core) == len(connected[-1])


def test_equally_large_components_are_told_apart_by_structure():
    for order in (1, -1):
        layers = [sparse.block_diag(blocks[::order]) for blocks in ([STAR, PATH], [PATH, 3 * PATH])]
        assert analyze(Multiplex.from_layers(layers).largest()).verdict == "slower"


def test_every_kind_of_layer_gives_the_same_multiplex():
    matrix = np.array([[0, 2, 0], [2, 0, 5], [0, 5, 0]])
    named = igraph.Graph.TupleList([("2", "1", 5), ("1", "0", 2)], weights=True)
    arcs = nx.MultiDiGraph([(2, 1, {"weight": 5}), (0, 1, {"weight": 2}), (1, 0), (0, 0)])
    kinds = [matrix, matrix.tolist(), sparse.coo_matrix(matrix), np.triu(matrix), named, arcs]
    multiplex = Multiplex.from_layers(kinds, directed=False)
    for layer in multiplex.layers.values():
        np.testing.assert_array_equal(layer.toarray(), matrix)
    assert "self-loops dropped: 1" in multiplex.notes


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([PATH], "single layer"),
        ([PATH, -PATH], "layer 2: the edge from 0 to 1 has the weight -1"),
        ([PATH, np.nan * PATH], "has the weight nan"),
        ([PATH, np.eye(4)], "layer 2: expected a 3 x 3 matrix"),
        (PATH, "layer 1: expected a 3 x 3 matrix"),
        ([PATH, "road"], "layer 2"),
        ([PATH, nx.Graph([(1, "1")])], "two nodes are called '1'"),
        ([PATH] * 1001, "past the limits"),
    ],
)
def test_bad_layers(layers, message):
    with pytest.raises(InputError, match=message):
        Multiplex.from_layers(layers)
