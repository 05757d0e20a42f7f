"""How a multiplex holds direction and rates, and its core."""

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from fluxplex import InputError, Multiplex
from fluxplex.multiplex import core
from fluxplex.multiplex.edges import ARC, BOTH_WAYS, Edges

CYCLE = np.roll(np.eye(3), 1, axis=1)
TRIANGLE = CYCLE + CYCLE.T


def edges(pairs, *direction):
    return Edges(*np.transpose(pairs), np.ones(len(pairs)), *direction)


def arrays(multiplex):
    return np.array([layer.toarray() for layer in multiplex.layers.values()])


def test_objects_that_declare_direction_keep_it_layer_by_layer():
    arcs = [(0, 1), (1, 2), (2, 0)]
    kinds = [CYCLE, nx.DiGraph(arcs), igraph.Graph(arcs, directed=True), nx.Graph(arcs)]
    multiplex = Multiplex.from_layers([*kinds, TRIANGLE + 1e-15 * CYCLE])
    assert multiplex.directed_layers == ("1", "2", "3")
    np.testing.assert_allclose(arrays(multiplex), [CYCLE] * 3 + [TRIANGLE] * 2)
    np.testing.assert_allclose(arrays(multiplex.other_reading()), [TRIANGLE] * 5)


def test_edges_that_declare_nothing_follow_the_option():
    layers = {
        "plain": edges([(0, 1), (1, 2), (2, 0)]),
        "mixed": edges([(0, 1), (1, 2)], np.array([ARC, BOTH_WAYS])),
    }
    mixed = np.array([[0, 1, 0], [0, 0, 1], [0, 1, 0]])
    expected = {None: [TRIANGLE, mixed], True: [CYCLE, mixed], False: [TRIANGLE, mixed | mixed.T]}
    for directed, matrices in expected.items():
        found = Multiplex.from_edges(layers, "abc", directed=directed)
        np.testing.assert_array_equal(arrays(found), matrices)


@pytest.mark.parametrize(
    ("pairs", "suggests"),
    [([(0, 1), (1, 2)], False), ([(0, 1), (1, 0)], False), ([(0, 1), (1, 0), (1, 2)], True)],
)
def test_a_plain_list_suggests_direction_if_only_some_pairs_come_both_ways(pairs, suggests):
    multiplex = Multiplex.from_edges({"a": edges(pairs), "b": edges(pairs)}, "abc")
    assert not multiplex.directed and bool(multiplex.other_reading) == suggests
    if suggests:
        assert multiplex.core().other_reading().nodes == ("a", "b")


@pytest.mark.parametrize("rates", ["1=0", "1=-2", "1=x", "1", "3=1", "1=2;2=1", {"1": np.nan}])
def test_bad_rates(rates):
    with pytest.raises(InputError, match="rates"):
        Multiplex.from_layers([CYCLE, CYCLE]).scaled(rates)


@pytest.mark.parametrize("weight", [1e308, 1e-320])
def test_weights_at_the_end_of_floats_are_refused(weight):
    with pytest.raises(InputError, match="scale all weights alike"):
        Multiplex.from_layers([weight * TRIANGLE, TRIANGLE])


def cascade(pieces, width):
    """Each piece hangs on the one before it in one layer, and on the last in the other."""
    layers = []
    for parity in (0, 1):
        first = width * np.arange(1, pieces - 1)
        hooks = np.where(first // width % 2 == parity, first - width, width * (pieces - 1))
        inner = np.flatnonzero(np.arange(width * pieces) % width)
        ends = np.r_[first, inner], np.r_[hooks, inner - 1]
        if not parity:
            ends = np.r_[ends[0], 0], np.r_[ends[1], width * (pieces - 1)]
        half = sparse.csr_array((np.ones(len(ends[0])), ends), shape=[width * pieces] * 2)
        layers.append(half + half.T)
    return layers


@pytest.mark.parametrize("width", [1, 7])
def test_a_cascade_takes_a_few_passes_however_long(monkeypatch, width):
    passes, components = [], core.components
    monkeypatch.setattr(core, "components", lambda x: passes.append(1) or components(x))
    groups = core.common_components(cascade(500, width))
    assert (np.bincount(groups) == width).all()
    assert len(passes) < 20


@pytest.mark.parametrize("directed", [False, True])
def test_local_searches_find_what_whole_passes_do(monkeypatch, directed):
    for seed in range(20):
        graphs = (
            nx.gnm_random_graph(60, 75 + 60 * directed, 2 * seed + i, directed) for i in (0, 1)
        )
        layers = [nx.to_scipy_sparse_array(graph) for graph in graphs]
        found = []
        for passes in (1, 1000):
            monkeypatch.setattr(core, "_WHOLE_PASSES", passes)
            groups = core.common_components(layers)
            found.append(groups[:, None] == groups)
        np.testing.assert_array_equal(*found)
