import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from fluxplex.fluid.scores import Scorer, agreement, modified_scores, node_weights


@given(st.integers(0, 1000))
def test_modified_scores_follow_appendix_g(seed):
    rng = np.random.default_rng(seed)
    labels, classes = rng.permutation(np.arange(30) % 4), rng.permutation(np.arange(30) % 3)
    weights = rng.integers(1, 5, 30)
    purity, rand, nmi = modified_scores(labels, classes, weights)

    majority = contingency_matrix(labels, classes).argmax(axis=1)
    assert purity == pytest.approx(np.average(majority[labels] == classes, weights=weights))
    pairs, same_label, same_class = (
        np.outer(weights, weights),
        labels[:, None] == labels,
        classes[:, None] == classes,
    )
    found, true = pairs[same_label].sum(), pairs[same_class].sum()
    chance = found * true / pairs.sum()
    both = pairs[same_label & same_class].sum()
    assert rand == pytest.approx((both - chance) / ((found + true) / 2 - chance))
    repeated = np.repeat(classes, weights), np.repeat(labels, weights)
    assert nmi == pytest.approx(normalized_mutual_info_score(*repeated))


def test_node_weights_of_a_path():
    path = sparse.diags_array([[1.0] * 3] * 2, offsets=[1, -1]).tocsr()
    found = node_weights(path, np.array([0, 0, 0, 1]))
    np.testing.assert_allclose(found, [[0.5, 1, 1, 0.5], [1, 1, 0.5, 0], [0.5, 1, 0.5, 0]])


def test_rows_without_a_class_are_not_scored(sensors):
    cells, classes = sensors
    scores = Scorer(cells, np.where(np.arange(240) % 2, classes, -1))(
        classes * (np.arange(240) % 2)
    )
    assert list(scores.values()) == pytest.approx([1] * 11)


@pytest.mark.parametrize(("k", "classes"), [(1, 1), (1, 3), (4, 3), (40, 40)])
def test_agreement_from_counts_is_scikit_learns(k, classes):
    rng = np.random.default_rng(k)
    truth = rng.integers(classes, size=60)
    labels = np.where(rng.random(60) < 0.5, truth % k, rng.integers(k, size=60))
    found = agreement(contingency_matrix(labels, truth))
    assert found["ari"] == pytest.approx(adjusted_rand_score(labels, truth))
    assert found["nmi"] == pytest.approx(normalized_mutual_info_score(labels, truth))
