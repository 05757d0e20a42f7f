import zlib

import igraph
import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import fluxplex
from fluxplex.ensembles.labelling import label_bins
from fluxplex.ensembles.packing import as_adjacency, pack, unpack
from fluxplex.ensembles.shards import sample_bins
from fluxplex.learn.device import unpack_on_device

ER = {"generator": "erdos_renyi", "sweep": [0, 1]}
BA = {"generator": "barabasi_albert", "sweep": [1, 5], "compiled": True}
SETTINGS = {"n_nodes": 20, "generators": [ER, BA], "bins_per_axis": 4, "per_bin": 3}
SETTINGS |= {"seed": 0, "split": "train"}


@pytest.mark.slow
def test_edges_are_independent_coin_flips():
    adjacency = fluxplex.sample_multiplexes(10, np.full((20_000, 2), 0.3), seed=0)
    edges = adjacency[:, :, *np.triu_indices(10, 1)].reshape(20_000, 90)
    assert abs(edges.mean(axis=0) - 0.3).max() < 4.5 * np.sqrt(0.21 / 20_000)
    assert abs(np.corrcoef(edges.T) - np.eye(90)).max() < 5 / np.sqrt(20_000)
    assert edges.sum(axis=1).var() == pytest.approx(stats.binom(90, 0.3).var(), rel=0.04)


def test_the_seed_decides_the_draw():
    first, again, other = (fluxplex.sample_multiplexes(9, [[0.5, 0.5]], s) for s in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize("p", [[[1.5, 0]], [[np.nan, 0]], [0.5, 0.5]])
def test_bad_probabilities_are_refused(p):
    with pytest.raises(fluxplex.InputError, match="probabilities"):
        fluxplex.sample_multiplexes(5, p, 0)


@pytest.mark.slow
@given(st.integers(2, 40), st.floats(0, 1), st.booleans())
def test_packing_round_trips_in_numpy_and_torch(n, p, directed):
    adjacency = fluxplex.sample_multiplexes(n, [[p, 1, 0]] * 2, 0, directed=directed)
    packed = pack(adjacency, directed)
    assert packed.shape == (2, 3, (1 + directed) * -(-n * (n - 1) // 16))
    assert (unpack(packed, n) == adjacency).all()
    assert (unpack_on_device(torch.from_numpy(packed), n).numpy() == adjacency).all()


@given(st.integers(1, 15))
def test_shards_never_change_the_data(cut):
    parts = [sample_bins(SETTINGS, bins) for bins in (range(cut), range(cut, 16))]
    assert (np.concatenate(parts) == sample_bins(SETTINGS, range(16))).all()


def test_splits_and_seeds_share_no_graph():
    variants = ({}, {"split": "test"}, {"seed": 1})
    layers = np.concatenate([sample_bins(SETTINGS | v, range(16)) for v in variants]).reshape(
        -1, 24
    )
    assert len(np.unique(layers, axis=0)) == len(layers)


def test_labels_describe_their_samples():
    packed = sample_bins(SETTINGS, range(5, 7))
    table, adjacency = label_bins(packed, SETTINGS, range(5, 7)), unpack(packed, 20)
    assert table["p"].tolist() == [[0.375, 2.5]] * 3 + [[0.375, 3.5]] * 3
    assert (table["edges"] == adjacency.sum(axis=(2, 3)) / 2).all()
    assert (table["min_degree"] == adjacency.mean(axis=1).sum(axis=1).min(axis=1)).all()
    assert (table["label"] == (table["lambda2"] >= table["layer_lambda2"].max(axis=1))).all()


def draw(layer, count=300, n=40, **more):
    """Two layers with fixed parameters: the one axis, which a grid needs, is the coupling."""
    shared = {"coupling": [1, 2], **more.pop("shared", {})}
    settings = SETTINGS | {"n_nodes": n, "generators": [layer] * 2, "shared": shared, **more}
    packed = sample_bins(settings | {"per_bin": count}, range(1))
    return as_adjacency(unpack(packed, n), more.get("directed", False))


@pytest.mark.slow
@pytest.mark.parametrize(
    "layer",
    [
        {"generator": "barabasi_albert", "m": 2.5},
        {"generator": "barabasi_albert", "m": 50},
        {"generator": "watts_strogatz", "rewiring": 0.2, "neighbours": 3},
        {"generator": "watts_strogatz", "rewiring": 0.5, "neighbours": 25},
        {"generator": "stochastic_block", "between": 0.1, "blocks": 3, "within": 0.5},
        {"generator": "geometric", "radius": 0.4},
    ],
    ids=lambda layer: "-".join(map(str, layer.values())),
)
def test_compiled_generators_draw_what_igraphs_do(layer):
    def statistics(adjacency):
        degrees, gaps = adjacency.sum(axis=3), fluxplex.spectral_gaps(adjacency).round(6)
        return degrees.sum(2).ravel(), degrees.max(2).ravel(), degrees[:, 0, 0], *gaps.T

    ours, igraphs = (statistics(draw(layer | {"compiled": x})) for x in (True, False))
    assert (
        min(
            stats.ks_2samp(*pair, method="asymp").pvalue for pair in zip(ours, igraphs, strict=True)
        )
        > 1e-3
    )


@pytest.mark.slow
def test_settings_of_the_first_release_draw_its_samples():
    layers = [
        {"generator": "barabasi_albert", "sweep": [1, 5]},
        {"generator": "geometric", "sweep": [0, 1]},
    ]
    layers += [{"generator": "watts_strogatz", "sweep": [0, 1], "neighbours": 2}]
    layers += [{"generator": "stochastic_block", "sweep": [0, 1], "blocks": 3, "within": 0.5}, ER]
    assert zlib.crc32(sample_bins(SETTINGS | {"generators": layers}, range(500, 505))) == 2863488342


@pytest.mark.slow
@pytest.mark.parametrize("overlap", [0, 0.3, 1])
@pytest.mark.parametrize("directed", [False, True])
def test_overlap_is_the_correlation_of_the_layers_and_leaves_each_as_it_was(overlap, directed):
    layer = {"generator": "erdos_renyi", "p": 0.3}
    for adjacency in (
        draw(layer, shared={"overlap": overlap}, directed=directed),
        fluxplex.sample_multiplexes(
            40, np.full((300, 2), 0.3), 0, overlap=overlap, directed=directed
        ),
    ):
        upper, lower = (
            x[:, :, *np.triu_indices(40, 1)].swapaxes(0, 1).reshape(2, -1)
            for x in (adjacency, adjacency.mT)
        )
        np.testing.assert_allclose([upper.mean(1), lower.mean(1)], 0.3, atol=0.005)
        assert np.corrcoef(upper)[0, 1] == pytest.approx(overlap, abs=0.01)
        assert np.corrcoef(upper[0], lower[0])[0, 1] == pytest.approx(1 - directed, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("correlation", [-1, 0, 0.6, 1])
def test_correlating_degrees_only_renumbers_nodes(correlation):
    layer = {"generator": "erdos_renyi", "p": 0.4}
    plain, aligned = draw(layer), draw(layer, shared={"degree_correlation": correlation})
    degrees = aligned.sum(axis=3).swapaxes(0, 1)
    degrees = (degrees - degrees.mean(axis=2, keepdims=True)).reshape(2, -1)
    assert np.corrcoef(degrees)[0, 1] == pytest.approx(correlation, abs=0.06)
    np.testing.assert_allclose(
        *(fluxplex.spectral_gaps(x)[:, :2] for x in (plain, aligned)), atol=1e-9
    )


def test_any_parameter_can_be_an_axis_and_each_bin_has_its_coupling():
    shared = {"p": [0.2, 1], "coupling": {"log": [0.01, 100]}}
    settings = SETTINGS | {"generators": [{"generator": "erdos_renyi"}] * 2, "shared": shared}
    table = label_bins(packed := sample_bins(settings, range(16)), settings, range(16))
    p, coupling = table["p"].T
    np.testing.assert_allclose(p[::12], [0.3, 0.5, 0.7, 0.9])
    np.testing.assert_allclose(coupling[:12:3], 10 ** np.array([-1.5, -0.5, 0.5, 1.5]))
    np.testing.assert_allclose(table["edges"] / 190, p[:, None].repeat(2, 1), atol=0.12)
    gaps = [
        fluxplex.spectral_gaps([x], w)[0, -1]
        for x, w in zip(unpack(packed, 20), coupling, strict=True)
    ]
    np.testing.assert_allclose(table["lambda2"], gaps)


def test_a_mix_holds_its_members_in_turn_however_it_is_cut():
    members = {"er": {"generators": [ER, ER]}, "ba": {"generators": [BA, BA]}}
    settings = SETTINGS | {"mix": members}
    whole = sample_bins(settings, range(32))
    assert (whole[30:60] == sample_bins(settings, range(10, 20))).all()
    table = label_bins(whole, settings, range(32))
    assert table["p"][[0, 48]].tolist() == [[0.125, 0.125], [1.5, 1.5]]
    assert table["edges"][45:48].min() > 150 > table["edges"][48:].max()


def test_three_layers_label_each_duplex_too():
    settings = SETTINGS | {"generators": [ER] * 3}
    table = label_bins(packed := sample_bins(settings, range(64)), settings, range(64))
    for found, pair in zip(table["duplex_label"].T, ([0, 1], [0, 2], [1, 2]), strict=True):
        expected = fluxplex.superdiffusive(fluxplex.spectral_gaps(unpack(packed, 20)[:, pair]))
        assert expected.any() and (found == expected).all()


@pytest.mark.parametrize(
    "form", [np.asarray, sparse.csr_array, nx.from_numpy_array, igraph.Graph.Adjacency]
)
def test_an_own_generator_may_return_any_kind_of_graph(form):
    def star(n_nodes, rng, arms, unused=0):
        matrix = np.zeros((n_nodes, n_nodes), int)
        matrix[0, 1 : 1 + round(arms)] = 1
        return form(matrix + matrix.T)

    settings = SETTINGS | {"generators": [{"generator": "my.py:star", "arms": [0, 8]}, ER]}
    degrees = unpack(sample_bins(settings, range(16), {"my.py:star": star}), 20)[:, 0].sum(axis=2)
    assert (degrees.max(axis=1) == np.repeat([1, 3, 5, 7], 12)).all()
    assert len(set(degrees.argmax(axis=1)[12:])) > 10  # the nodes are shuffled


@pytest.mark.parametrize(
    ("graph", "cause"),
    [(None, "a graph of 20 nodes"), (np.eye(20), "self-loops"), (np.eye(20, k=1), "symmetric")],
)
def test_an_own_generators_fault_is_named(graph, cause):
    settings = SETTINGS | {"generators": [{"generator": "my.py:bad", "size": [0, 8]}, ER]}
    with pytest.raises(fluxplex.InputError, match=f"my.py:bad, with .*size.*{cause}"):
        sample_bins(settings, range(1), {"my.py:bad": lambda n, rng, size: graph})
