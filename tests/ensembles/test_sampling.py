import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fluxplex
from fluxplex.ensembles.generators import draw_layers
from fluxplex.ensembles.labelling import label_bins
from fluxplex.ensembles.packing import as_adjacency, pack, unpack
from fluxplex.ensembles.shards import sample_bins
from fluxplex.learn.device import unpack_on_device

ER = {"generator": "erdos_renyi", "sweep": [0, 1]}
BA = {"generator": "barabasi_albert", "sweep": [1, 5]}
SETTINGS = {"n_nodes": 20, "generators": [ER, BA], "bins_per_axis": 4, "per_bin": 3}
SETTINGS |= {"seed": 0, "split": "train"}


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


@given(st.integers(2, 40), st.floats(0, 1))
def test_packing_round_trips_in_numpy_and_torch(n, p):
    adjacency = fluxplex.sample_multiplexes(n, [[p, 1, 0]] * 2, 0)
    packed = pack(adjacency)
    assert packed.shape == (2, 3, -(-n * (n - 1) // 16))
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


@pytest.mark.parametrize(
    ("generator", "value", "edges"),
    [
        ({"generator": "barabasi_albert"}, 2.5, 2.5 * 59 - 2),
        ({"generator": "watts_strogatz", "neighbours": 3}, 0.5, 180),
        ({"generator": "stochastic_block", "blocks": 2, "within": 0.5}, 0.1, 435 + 90),
        # Two points of the unit square lie within r with probability πr² - 8r³/3 + r⁴/2.
        ({"generator": "geometric"}, 0.3, 1770 * (np.pi * 0.09 - 0.072 + 0.00405)),
    ],
)
def test_other_generators_give_simple_graphs_of_the_expected_size(generator, value, edges):
    layers = draw_layers(generator, 60, np.full(200, value), np.arange(200, dtype=np.uint64))
    as_adjacency(layers[None])
    assert layers.sum() / 400 == pytest.approx(edges, rel=0.02)
    by_node = layers.sum(axis=2).mean(axis=0)
    assert by_node[:10].mean() == pytest.approx(by_node[-10:].mean(), rel=0.15)
