import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

import fluxplex
from fluxplex.ensembles.packing import check_simple
from fluxplex.learn.models import build
from fluxplex.learn.predictor import Predictor


def model(architecture, n_nodes, n_layers=2):
    recipe = {"architecture": architecture, "n_nodes": n_nodes, "n_layers": n_layers, "seed": 0}
    return Predictor(build(recipe), recipe, torch.device("cpu"))


@pytest.mark.slow
def test_the_cnn_is_the_papers():
    ours = model("cnn", 50).model
    shapes = [tuple(p.shape) for p in ours.parameters() if p.ndim > 1]
    assert shapes == [(32, 2, 5, 5), (64, 32, 5, 5), (1024, 10_816), (1, 1024)]

    adjacency = torch.tensor(fluxplex.sample_multiplexes(50, [[0.2, 0.7]], 0)).float()
    image = adjacency - 0.5
    for convolution in (m for m in ours.modules() if isinstance(m, nn.Conv2d)):
        image = convolution(image).relu()
        odd = image.shape[-1] % 2  # "same" pooling pads the far edge
        image = nn.functional.max_pool2d(nn.functional.pad(image, (0, odd, 0, odd)), 2)
    literal = ours.head(image.permute(0, 2, 3, 1).flatten(1))[:, 0]
    torch.testing.assert_close(ours(adjacency), literal)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "stacks"), [(20, 2), (51, 3), (100, 3), (200, 5), (500, 11)])
def test_the_cnn_deepens_with_n(n, stacks):
    assert sum(isinstance(m, nn.Conv2d) for m in model("cnn", n).model.modules()) == stacks


@pytest.mark.slow
@settings(max_examples=10)
@given(st.integers(20, 60), st.integers(2, 4), st.integers(0, 10**6))
def test_the_gnn_ignores_the_order_of_nodes_and_layers(n, layers, seed):
    rng = np.random.default_rng(seed)
    # At these densities no two nodes look alike, which would leave the choice of marks open.
    p = rng.uniform(0.3, 0.7, (4, 1)) + rng.normal(0, 0.02, (4, layers))
    adjacency = torch.tensor(fluxplex.sample_multiplexes(n, p, seed)).double()
    order, gnn = rng.permutation(n), model("gnn", 50).model.double()
    shuffled = adjacency[:, rng.permutation(layers)][:, :, order][:, :, :, order]
    torch.testing.assert_close(gnn(shuffled), gnn(adjacency))


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["cnn", "fcnn", "gnn"])
def test_every_model_takes_three_layers_and_no_samples(architecture):
    adjacency = fluxplex.sample_multiplexes(11, np.full((5, 3), 0.5), 0)
    predictor = model(architecture, 11, 3)
    probability = predictor.probability(adjacency)
    assert probability.shape == (5,) and ((probability >= 0) & (probability <= 1)).all()
    assert predictor.probability(adjacency[:0]).shape == (0,)


@pytest.mark.parametrize("kind", [np.uint8, np.int64, np.float32, np.float16, ">f8"])
def test_probability_takes_any_type_and_layout_and_checks_the_cells(kind):
    adjacency, predictor = fluxplex.sample_multiplexes(9, np.full((5, 2), 0.5), 0), model("fcnn", 9)
    given = adjacency[::-1].astype(kind)[::-1]
    given.flags.writeable = False
    assert (predictor.probability(given) == predictor.probability(adjacency)).all()
    for wrong, cause in (
        (2 * given, "0 and 1"),
        (np.triu(given), "symmetric"),
        (1 - given, "diagonal"),
    ):
        with pytest.raises(fluxplex.InputError, match=cause):
            predictor.probability(wrong)
        with pytest.raises(fluxplex.InputError, match=cause):  # as a GPU checks them
            check_simple(torch.tensor(wrong.astype(float)), directed=False)


def test_sizes_that_a_model_cannot_take_are_refused():
    with pytest.raises(fluxplex.InputError, match="exactly 20 nodes in 2 layers, not 21"):
        model("cnn", 20).probability(np.zeros((1, 2, 21, 21)))
    with pytest.raises(fluxplex.InputError, match="at most"):
        model("gnn", 20).check(100_000, 3)
