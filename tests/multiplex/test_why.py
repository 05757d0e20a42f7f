"""The bottleneck: sensitivities against finite differences, and no arbitrary advice."""

import networkx as nx
import numpy as np
import pytest

from fluxplex import Multiplex, analyze
from fluxplex.multiplex.output.report import as_text
from fluxplex.spectral import undirected
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.modes import lowest_modes, slowest_mode


def random_layers(seed, directed):
    rng = np.random.default_rng(seed)
    layers = rng.uniform(0.5, 2, (3, 7, 7)) * (rng.random((3, 7, 7)) < 0.35) * (1 - np.eye(7))
    layers[0, 0], layers[0, :, 0] = 0, 0
    layers[int(directed) * 2 :] += layers[int(directed) * 2 :].transpose(0, 2, 1)
    return layers


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("copies", ["all", "present"])
@pytest.mark.parametrize("coupling", [None, 2])
def test_sensitivities_are_derivatives(dense, directed, copies, coupling):
    layers, rates = random_layers(1, directed), np.array([3, 1, 0.5])
    options = {"topology": "chain", "copies": copies, "rates": dict(enumerate(rates, 1))}
    result = analyze(Multiplex.from_layers(layers), coupling, **options)
    found = result.bottleneck

    def slope(change, step=1e-6):
        sides = ((layers + s * change) * rates[:, None, None] for s in (step, -step))
        up, down = (dense.rates(side, coupling, "chain", copies)[1] for side in sides)
        return (up - down) / 2 / step

    for layer, i, j, _, sensitivity, _ in zip(*found.links, strict=True):
        change = np.zeros(layers.shape)
        change[layer, i, j], change[layer, j, i] = 1, not result.layers[layer].directed
        assert sensitivity == pytest.approx(slope(change), abs=1e-7)
    for layer, share in enumerate(found.contributions):
        assert share * result.lambda2 == pytest.approx(
            slope(layers * np.eye(3)[layer, :, None, None]), abs=1e-7
        )
    assert (found.links.sensitivity.min() < -1e-6) == directed
    assert (found.coupling_share == 0) == (coupling is None)
    assert found.shares.sum() == pytest.approx(1)


def test_new_arcs_between_components_have_their_derivative_too(dense):
    layer = np.diag([3, 0.7, 2.0, 4], k=1)
    multiplex = Multiplex.from_layers([layer, 2 * layer])
    mode = slowest_mode(list(multiplex.layers.values()), Coupling(1))
    for i, j in np.argwhere(1 - np.eye(5)):
        changed = np.array([layer, 2 * layer])
        changed[0, i, j] += 1e-7
        expected = (dense.rates(changed, 1)[1] - mode.value) / 1e-7
        assert mode.arc_sensitivity(0, i, j) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("directed", [False, True])
def test_the_lowest_modes_are_biorthonormal(dense, directed):
    layers = random_layers(2, directed)
    matrices = list(Multiplex.from_layers(layers).layers.values())
    values, right, left = (x.reshape(4, -1) for x in lowest_modes(matrices, Coupling(2), 4))
    matrix = dense.general(layers, 2)
    np.testing.assert_allclose(right @ matrix.T, values * right, atol=1e-9)
    np.testing.assert_allclose(left @ matrix, values * left, atol=1e-9)
    np.testing.assert_allclose(left @ right.T, np.eye(4), atol=1e-9)


def test_a_barbell_is_cut_at_its_bridge():
    graph = nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(8))
    result = analyze(Multiplex.from_layers({"a": graph, "b": nx.Graph([*graph.edges, (4, 5)])}))
    assert np.flatnonzero(result.bottleneck.side).tolist() == [0, 1, 2, 3, 4]
    assert "joined by 1 link: 4 - 5" in as_text(result)
    assert result.without["b"].verdict == "disconnected"


def test_a_weak_leaf_carries_the_mode():
    graph = nx.complete_graph(30)
    graph.add_edge(3, "hermit")
    assert "1 node carries 97% of the slowest mode: hermit" in as_text(
        analyze(Multiplex.from_layers([graph, graph]))
    )


def test_below_the_transition_the_coupling_is_the_bottleneck():
    result = analyze(Multiplex.from_layers([nx.path_graph(4)] * 3), 0.01)
    assert result.mode.multiplicity == 2 and "The coupling is the bottleneck" in as_text(result)


@pytest.mark.parametrize(
    ("graph", "multiplicity"),
    [
        (nx.cycle_graph(9), 2),
        (nx.hypercube_graph(8), 8),
        (nx.complete_graph(40), 39),
        (nx.cycle_graph(9, nx.DiGraph), 1),
        (nx.cartesian_product(*[nx.cycle_graph(4, nx.DiGraph)] * 2), 2),
        (nx.cartesian_product(*[nx.cycle_graph(12, nx.DiGraph)] * 2), 2),
    ],
)
@pytest.mark.parametrize("whole_size", [0, 3_000])
def test_equal_places_get_equal_advice(monkeypatch, graph, multiplicity, whole_size):
    monkeypatch.setattr(undirected, "_WHOLE_SIZE", whole_size)
    result = analyze(Multiplex.from_layers([graph, graph]))
    if multiplicity > 32 and not whole_size:
        assert result.bottleneck is None and "32 times or more" in result.omitted["the bottleneck"]
        return
    found = result.bottleneck
    assert result.mode.multiplicity == multiplicity and found.side is None
    np.testing.assert_allclose(found.shares, 1 / len(graph), rtol=1e-4)
    np.testing.assert_allclose(found.links.share, 1 / len(found.links.share), rtol=1e-4)


def test_tied_components_share_the_blame():
    tree = nx.DiGraph([("a", "root"), ("b", "root"), ("c", "a")])
    tree.add_edge("d", "root", weight=5)
    result = analyze(Multiplex.from_layers([tree, tree]))
    shares = dict(zip(result.multiplex.nodes, result.bottleneck.shares, strict=True))
    assert shares == pytest.approx({"a": 1 / 3, "b": 1 / 3, "c": 1 / 3, "d": 0, "root": 0})
    x = result.fiedler_vector[0]
    np.testing.assert_allclose(result.supra_laplacian() @ x, x, atol=1e-12)
