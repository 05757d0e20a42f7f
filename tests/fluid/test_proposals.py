"""The steps of the cut, each against an independent reckoning or on a table made to need it."""

import numpy as np
import pytest
from scipy import sparse, special, stats
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from fluxplex import FluidClustering
from fluxplex.fluid import mixture, proposals
from fluxplex.fluid.layout import graph_layout
from fluxplex.fluid.partition import join_by_distance, k_means, split_to


def test_the_likelihood_is_that_of_shrunken_gaussians():
    points, labels = make_blobs([40, 90, 200], 5, cluster_std=[1, 2, 4], random_state=0)
    scaled = points / (points.std(axis=0) + 0.1)
    parts = [scaled[labels == part] for part in range(3)]
    scatters = [len(part) * np.cov(part.T, bias=True) for part in parts]
    prior, densities = mixture.PRIOR_ROWS * 5, []
    for part, scatter in zip(parts, scatters, strict=True):
        covariance = (scatter + prior * sum(scatters) / 330) / (len(part) + prior)
        normal = stats.multivariate_normal(part.mean(0), covariance + mixture.RIDGE * np.eye(5))
        densities.append(np.log(len(part) / 330) + normal.logpdf(scaled))
    expected = special.logsumexp(densities, axis=0).mean() + 2.5 * np.log(2 * np.pi)
    found = mixture.Mixture(points, sparse.eye_array(330, format="csr")).log_likelihood(labels)
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_agreement_is_the_adjusted_rand_index(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(2 + seed, size=200)
    second = np.where(rng.random(200) < 0.6, first, rng.integers(4, size=200))
    assert proposals._agreement(first, second) == pytest.approx(adjusted_rand_score(first, second))


def test_the_layout_finds_planted_blocks_from_a_random_start():
    rng = np.random.default_rng(0)
    blocks = np.arange(400) % 4
    edges = np.triu(rng.random((400, 400)) < np.where(blocks[:, None] == blocks, 0.2, 0.01), 1)
    places = graph_layout(
        sparse.csr_array(1.0 * (edges | edges.T)), rng.normal(size=(400, 4)), 4, 0
    )
    assert adjusted_rand_score(blocks, k_means(places, 4, 0)) > 0.95


def test_joining_by_distance_takes_the_nearest_parts():
    points = np.array([[0.0], [1], [10], [2], [30]])
    assert adjusted_rand_score(join_by_distance(points, np.arange(5), 3), [0, 0, 1, 0, 2]) == 1


def test_a_dominant_class_stays_whole():
    cells, classes = make_blobs([600, *[25] * 7], 10, cluster_std=3, random_state=0)
    labels = FluidClustering(8).fit_predict(cells)
    assert np.mean(labels[classes == 0] == 0) > 0.98
    assert np.mean(labels[classes > 0] > 0) > 0.8


@pytest.mark.parametrize("k", [3, 4, 9, 12])
def test_a_short_cut_is_split_up_to_k(k):
    points = np.repeat(np.arange(6.0), 2)[:, None]  # each point twice
    before = np.repeat([0, 1, 2], [1, 3, 8])
    after = split_to(sparse.csr_array(np.ones((12, 12))), points, before, k)
    assert set(after) == set(range(k))
    assert len(set(zip(before, after, strict=True))) == k
