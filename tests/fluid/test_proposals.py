"""The steps of the graph and the cut, each against an independent reckoning."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse, special, stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from fluxplex.fluid import mixture, trees
from fluxplex.fluid.components import principal_axes
from fluxplex.fluid.expectation import Precision
from fluxplex.fluid.hierarchy import nested_levels
from fluxplex.fluid.layout import graph_layout
from fluxplex.fluid.measures import Gauge, Measures, agreements
from fluxplex.fluid.neighbours import links, nearest
from fluxplex.fluid.rows import distinct_rows


def knn_graph(points, count=8):
    found, distances = (x[:, 1:] for x in nearest(points, points, count + 1))
    graph = links(found, np.exp(-distances.astype(float)), len(points))
    return graph + graph.T, found, distances


@pytest.mark.parametrize(("dimensions", "among"), [(2, 300), (9, 300), (9, 70), (9, 5)])
def test_neighbours_are_the_nearest(dimensions, among):
    rng = np.random.default_rng(0)
    points, others = rng.normal(size=(1100, dimensions)), rng.normal(size=(among, dimensions))
    found, distances = nearest(points, others, 12)
    exact = cdist(points, others)
    np.testing.assert_allclose(distances, np.sort(exact)[:, :12], atol=1e-4)
    np.testing.assert_allclose(distances, np.take_along_axis(exact, found, 1), atol=1e-4)


def test_ties_among_neighbours_go_to_the_earlier():
    assert nearest(np.ones((1, 6)), np.zeros((900, 6)), 3)[0].tolist() == [[0, 1, 2]]


def test_distinct_rows_are_numpys():
    cells = np.random.default_rng(0).choice([0, 1, 2.5, np.nan], size=(400, 4))
    _, *expected = np.unique(np.nan_to_num(cells, nan=9), True, True, axis=0)
    for found, wanted in zip(distinct_rows(cells), expected, strict=True):
        assert found.tolist() == wanted.tolist()


def test_principal_axes_of_a_wide_table_match_the_svd():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(90, 5)) @ rng.normal(size=(5, 400)) + rng.normal(size=(90, 400))
    variances = principal_axes(cells, 5)[0]
    np.testing.assert_allclose(variances, np.linalg.svd(cells)[1][:5] ** 2 / 90, rtol=1e-4)


def test_unknown_offsets_become_their_conditional_means():
    rng = np.random.default_rng(0)
    offsets = (rng.normal(size=(300, 7)) @ rng.normal(size=(7, 7))).astype("f4")
    known, ridge = rng.random(offsets.shape) > 0.3, np.full(7, 0.1)
    complete = Precision.of(offsets, ridge).complete(offsets, known)
    covariance = offsets.T @ offsets / 300 + np.diag(ridge)
    for row, seen, found in zip(offsets, known, complete, strict=True):
        weights = np.linalg.solve(covariance[np.ix_(seen, seen)], row[seen])
        np.testing.assert_allclose(found, covariance[:, seen] @ weights, atol=0.02)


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
    model = mixture.Mixture(points, sparse.eye_array(330, format="csr"))
    assert model.log_likelihood(labels[None])[0] == pytest.approx(expected, abs=1e-3)


def test_agreement_is_the_adjusted_rand_index():
    rng = np.random.default_rng(0)
    first = rng.integers(5, size=200)
    cuts = np.where(rng.random((3, 200)) < 0.6, first, rng.integers(7, size=(3, 200)))
    expected = [[adjusted_rand_score(a, b) for b in cuts] for a in cuts]
    np.testing.assert_allclose(agreements(cuts.astype("i4"), cuts.astype("i4")), expected)


def test_measures_follow_their_definitions_on_every_level():
    points = make_blobs(200, 3, centers=4, cluster_std=3, random_state=0)[0].astype("f4")
    graph, found, distances = knn_graph(points)
    (tree,) = trees.agglomerate(np.arange(200), points, graph, ["ward"])
    levels = tree.cuts(np.array([2, 3, 6]))
    for labels, row in zip(levels, Gauge(graph, points, found, distances)(levels), strict=True):
        members, measures = np.eye(labels.max() + 1)[labels], Measures(*row)
        flows = members.T @ graph @ members / graph.sum()
        leaks = 1 - flows.diagonal() / flows.sum(axis=1)
        within = points - members @ np.linalg.lstsq(members, points)[0]
        assert measures.leak == pytest.approx(np.log(leaks.mean() + 1e-3))
        assert measures.widest_border == pytest.approx(np.log(np.triu(flows, 1).max() + 3e-4))
        assert measures.concentration == pytest.approx((members.mean(axis=0) ** 2).sum())
        share = (within**2).mean() / points.var(axis=0).mean()
        assert measures.scatter == pytest.approx(np.log(share + 1e-3), abs=1e-4)


@pytest.mark.parametrize("linkage", ["ward", "average"])
def test_linkages_match_scipys(linkage):
    points = np.random.default_rng(0).normal(size=(60, 3)).astype("f4")
    (tree,) = trees.agglomerate(np.arange(60), points, knn_graph(points)[0], [linkage])
    merges = hierarchy.linkage(points, linkage, "euclidean" if linkage == "ward" else "sqeuclidean")
    for k, labels in zip((2, 5, 20), tree.cuts(np.array([2, 5, 20])), strict=True):
        assert adjusted_rand_score(labels, hierarchy.fcluster(merges, k, "maxclust")) == 1


@pytest.mark.parametrize("threshold", [0.1, 0.4, 1])
def test_genie_follows_its_definition(threshold):
    points = np.random.default_rng(1).normal(size=(40, 2)) ** 3
    edges = trees.spanning_tree(points, *knn_graph(points, 39)[1:])
    levels = trees.genie(edges, threshold).cuts(np.arange(1, 41))
    labels, left = np.arange(40), edges.tolist()
    for k in range(40, 1, -1):
        assert adjusted_rand_score(labels, levels[k - 1]) == 1
        sizes = np.bincount(labels)
        gini = sum(abs(a - b) for a, b in combinations(sizes[sizes > 0], 2)) / ((k - 1) * 40)
        smallest = sizes[sizes > 0].min()
        edge = next(e for e in left if gini <= threshold or smallest in sizes[labels[e]])
        left.remove(edge)
        labels[labels == labels[edge[1]]] = labels[edge[0]]


def test_the_layout_finds_planted_blocks_from_a_random_start():
    rng = np.random.default_rng(0)
    blocks = np.arange(400) % 4
    edges = np.triu(rng.random((400, 400)) < np.where(blocks[:, None] == blocks, 0.2, 0.01), 1)
    graph = sparse.csr_array(1.0 * (edges | edges.T))
    places = graph_layout(graph, rng.normal(size=(400, 4)), 4, 0)
    assert adjusted_rand_score(blocks, hierarchy.cut_tree(hierarchy.ward(places), 4)[:, 0]) > 0.95


def test_levels_nest_whatever_their_guides():
    rng, counts = np.random.default_rng(0), [2, 3, 5, 6, 9]
    guides = np.array([rng.permutation(np.arange(60) % k) for k in counts])
    levels = nested_levels(labels := np.arange(60) % 5, guides)
    assert levels[2].tolist() == labels.tolist()
    assert [len(set(level)) for level in levels] == counts
    for coarse, fine, k in zip(levels, levels[1:], counts[1:], strict=False):
        assert len(set(zip(coarse, fine, strict=True))) == k
