"""Direction, absent nodes, rates and topologies in every combination, against dense LAPACK."""

import itertools

import networkx as nx
import numpy as np
import pytest

from fluxplex import InputError, Multiplex, analyze
from fluxplex.multiplex.traces import gap_curve

KINDS = list(itertools.product([False, True], ["all", "chain", "ring"], ["all", "present"]))
every_kind = pytest.mark.parametrize(("directed", "topology", "copies"), KINDS)


def random_layers(seed, directed, shape, density):
    """Uneven weights, so that no eigenvalue is defective. Some nodes are absent from a layer."""
    rng = np.random.default_rng(seed)
    count, size = shape
    layers = rng.uniform(0.2, 3, (count, size, size)) * (rng.random((count, size, size)) < density)
    layers = layers * (1 - np.eye(size)) if directed else np.triu(layers, 1)
    present = rng.random((count, size, 1)) < rng.choice([0.8, 1])
    layers = layers * present * present.transpose(0, 2, 1)
    return layers if directed else layers + layers.transpose(0, 2, 1)


@every_kind
def test_every_number_on_small_multiplexes(dense, directed, topology, copies):
    for seed, coupling in enumerate([None, 0.05, 1, 30] * 3):
        layers = random_layers(seed, directed, (2 + seed % 3, 5 + seed % 4), 0.3 + seed % 5 / 8)
        rates = {"1": 2.5, "2": 0.4}
        multiplex = Multiplex.from_layers(layers)
        result = analyze(multiplex, coupling, topology=topology, copies=copies, rates=rates)
        layers[:2] *= np.array([2.5, 0.4])[:, None, None]
        question = coupling, topology, copies
        expected = dense.rates(layers, *question)
        np.testing.assert_allclose(result.eigenvalues(3).real, expected[:3], atol=1e-9)
        np.testing.assert_allclose(
            result.supra_laplacian().toarray(), dense.general(layers, *question), atol=1e-12
        )
        found = [result.lambda2, result.limit.lambda2, *(x.lambda2 for x in result.layers)]
        own = [dense.rates([x], None, "all", copies)[1] if x.any() else 0 for x in layers]
        limit = dense.rates(layers, 1e7, topology, copies)[1]
        np.testing.assert_allclose(found, [expected[1], limit, *own], rtol=1e-5, atol=1e-7)
        assert result.lambda2 == pytest.approx(expected[1], rel=1e-9, abs=1e-12)
        for (a, b), pair in result.pairs.items():
            two = layers[[int(a) - 1, int(b) - 1]]
            assert pair.lambda2 == pytest.approx(dense.rates(two, *question)[1], abs=1e-9)


@every_kind
@pytest.mark.parametrize("coupling", [None, 0.7])
def test_the_sparse_solvers_and_the_fiedler_vector(dense, directed, topology, copies, coupling):
    size = 80 if coupling else 220
    layers = random_layers(5, directed, (3, size), (3 if directed else 5) / size)
    result = analyze(Multiplex.from_layers(layers), coupling, topology=topology, copies=copies)
    expected = dense.rates(layers, coupling, topology, copies)
    assert result.lambda2 == pytest.approx(expected[1], rel=1e-8) and result.lambda2 > 0
    np.testing.assert_allclose(result.eigenvalues(4).real, expected[:4], rtol=1e-6, atol=1e-10)

    present, vector = result.links.present(result.matrices), result.fiedler_vector
    x = vector[present] if coupling else (vector.sum(axis=0) / present.sum(axis=0))
    image = dense.general(layers, coupling, topology, copies) @ x
    value = np.vdot(x, image) / np.vdot(x, x)
    np.testing.assert_allclose(image, value * x, atol=1e-6)
    assert value.real == pytest.approx(result.lambda2, rel=1e-5)
    assert np.linalg.norm(vector) == pytest.approx(1) and not vector[~present].any()


@pytest.mark.slow
@every_kind
def test_the_onset_is_the_first_crossing(dense, directed, topology, copies):
    kind = nx.DiGraph if directed else nx.Graph
    orders = [np.random.default_rng(seed).permutation(10)[seed % 2 :] for seed in range(4)]
    orders = orders if copies == "present" else [[*x, *set(range(10)) - set(x)] for x in orders]
    graphs = [nx.compose(nx.empty_graph(10, kind), nx.cycle_graph(x, kind)) for x in orders]
    layers = [nx.to_numpy_array(graph, range(10)) for graph in graphs]
    result = analyze(Multiplex.from_layers(layers), topology=topology, copies=copies)
    best, onset = result.best_layer.lambda2, result.onset_coupling
    assert dense.rates(layers, onset, topology, copies)[1] == pytest.approx(best, rel=1e-7)
    for coupling in onset * np.geomspace(0.01, 0.999, 8):
        assert dense.rates(layers, coupling, topology, copies)[1] < best
    couplings, gaps = (part[::15] for part in gap_curve(result))
    expected = [dense.rates(layers, w, topology, copies)[1] for w in couplings]
    np.testing.assert_allclose(gaps, expected, atol=0.005 * result.lambda2)


@pytest.mark.parametrize("directed", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("topology", ["all", "chain", "ring"])
def test_the_transition_exists_exactly_where_lambda2_starts_as_a_line(dense, directed, topology):
    found = []
    for seed in range(6 if directed else 30):
        layers = random_layers(seed, directed, (2 + seed % 5, 6), 0.65)
        result = analyze(Multiplex.from_layers(layers), topology=topology)
        slope = dense.rates(np.zeros((len(layers), 1, 1)), 1, topology)[1]

        def share(w, layers=layers, slope=slope):
            return dense.rates(layers, w, topology)[1] / (slope * w)

        if transition := result.transition_coupling:
            assert share(0.9999 * transition) == pytest.approx(1, abs=1e-9)
            assert share(1.001 * transition) < 1 - 1e-7
        else:
            assert share(1e-2) < 1 - 1e-7
        found.append(bool(transition))
    assert any(found) and not all(found)


def test_a_chain_can_have_a_transition_although_its_middle_layer_is_disconnected(dense):
    ring = nx.to_numpy_array(nx.cycle_graph(5))
    multiplex = Multiplex.from_layers(layers := [ring, 0 * ring, 2 * ring])
    transition = analyze(multiplex, topology="chain").transition_coupling
    assert dense.rates(layers, transition, "chain")[1] == pytest.approx(transition)
    assert dense.rates(layers, 1.01 * transition, "chain")[1] < 1.009 * transition
    assert analyze(multiplex).transition_coupling is None
    assert analyze(multiplex, topology="chain", copies="present").transition_coupling is None


@pytest.mark.parametrize("topology", ["all", "chain", "ring"])
@pytest.mark.parametrize("coupling", [None, 0.01])
def test_stiff_layers_with_absent_nodes(dense, topology, coupling):
    spans = range(120), range(90, 250), range(80, 130)
    layers = [nx.compose(nx.empty_graph(250), nx.path_graph(span)) for span in spans]
    layers = [nx.to_numpy_array(graph, range(250)) for graph in layers]
    result = analyze(Multiplex.from_layers(layers), coupling, topology=topology, copies="present")
    expected = dense.rates(layers, coupling, topology, "present")[1]
    assert result.lambda2 == pytest.approx(expected, rel=1e-8)


def test_a_sweep_is_solved_exactly(dense):
    layers = random_layers(0, False, (3, 7), 0.7)
    result = analyze(Multiplex.from_layers(layers), topology="chain", sweep="0.1, 10,1")
    assert list(result.sweep) == [0.1, 10, 1]
    for coupling, outcome in result.sweep.items():
        assert outcome.lambda2 == pytest.approx(dense.rates(layers, coupling, "chain")[1])


@pytest.mark.parametrize(
    "options",
    [{"topology": "star"}, {"copies": "some"}, {"sweep": "1,x"}, {"sweep": [0]}, {"sweep": 3}],
)
def test_bad_questions(options):
    with pytest.raises(InputError, match=next(iter(options))):
        analyze(Multiplex.from_layers(random_layers(0, False, (2, 4), 1)), **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "options", "layers", "limit", "at_one"),
    [
        ("lazega/Lazega-Law-Firm", "--directed", [0, 0.171821, 0], 1.764046, 1.137673),
        ("krackhardt/Krackhardt-High-Tech", "--directed", [1.443036, 0, 1], 2.015580, 1.068357),
        (
            "london/london_transport",
            "--copies=present",
            [0.00747949, 0.00836838, 0.01646829],
            0.00782261,
            None,
        ),
    ],
)
def test_public_networks(cli, reference_data, file, options, layers, limit, at_one):
    found = cli(reference_data / f"networks/{file}_multiplex.edges", options, "--sweep", 1)
    assert [layer["lambda2"] for layer in found["layers"]] == pytest.approx(layers, rel=2e-6)
    assert found["lambda2"] == pytest.approx(limit, rel=2e-6)
    assert not at_one or found["sweep"][0]["lambda2"] == pytest.approx(at_one, rel=2e-6)
