"""The null models keep what they promise, their draws are solved rightly, and p is a p."""

from collections import Counter

import numpy as np
import pytest
from scipy import sparse, stats

from fluxplex import InputError
from fluxplex.multiplex.chance.null_model import null_test
from fluxplex.multiplex.chance.rewiring import drawn, rewired, stubs_of
from fluxplex.multiplex.output.null_report import null_finding
from fluxplex.multiplex.verdict import outcome_of
from fluxplex.spectral.coupling import Coupling

pytestmark = pytest.mark.slow  # Numba compiles


def random_layer(rng, size, density, directed=False, weighted=True):
    links = (rng.random((size, size)) < density) * (rng.uniform(0.5, 2, (size, size)) ** weighted)
    np.fill_diagonal(links, 0)
    return sparse.csr_array(links if directed else np.triu(links) + np.triu(links).T)


def run(layers, coupling, draws, **options):
    return null_test(layers, coupling, outcome_of(layers, coupling), draws, **options)


@pytest.mark.parametrize("directed", [False, True])
def test_rewiring_keeps_degrees_and_weights_and_changes_the_links(directed):
    rng = np.random.default_rng(0)
    layers = [random_layer(rng, 30, 0.2, directed), random_layer(rng, 30, 0.1)]
    for old, new in zip(layers, rewired(stubs_of(layers), np.uint64(5)).layers(), strict=True):
        for axis in (0, 1):
            assert ((old > 0).sum(axis) == (new > 0).sum(axis)).all()
        assert sorted(old.data) == sorted(new.data) and not new.diagonal().any()
        assert (old > 0).multiply(new > 0).nnz < old.nnz / 2
    assert (new != new.T).nnz == 0


def test_rewiring_favours_no_graph():
    """Of the 70 graphs on six nodes of degree 2, each is as likely."""
    ring = sparse.csr_array(np.roll(np.eye(6), 1, 0) + np.roll(np.eye(6), -1, 0))
    stubs, seeds = stubs_of([ring]), np.random.SeedSequence(0).generate_state(3500, np.uint64)
    others = (rewired(stubs, seed).other.reshape(6, 2) for seed in seeds)
    counts = Counter(np.sort(other).tobytes() for other in others)
    assert len(counts) == 70 and stats.chisquare(list(counts.values())).pvalue > 0.001


def dense_gap(layers, coupling):
    """The supra-Laplacian, or its limit, read literally."""
    layers = [layer.toarray() for layer in layers]
    present = np.array([(x + x.T).any(0) | (coupling.copies == "all") for x in layers])
    laplacians = [np.diag(x.sum(1)) - x for x in layers]
    if coupling.is_limit:
        kept = present.any(0)
        matrix = sum(laplacians)[np.ix_(kept, kept)] / present.sum(0)[kept, None]
    else:
        matrix, size = sparse.block_diag(laplacians).toarray(), len(layers[0])
        for node in range(size):
            if len(rows := np.flatnonzero(present[:, node]) * size + node):
                matrix[np.ix_(rows, rows)] += coupling.strength * coupling.laplacian(len(rows))
        matrix = matrix[np.ix_(present.ravel(), present.ravel())]
    gap = np.sort(np.linalg.eigvals(matrix).real)[1]
    return gap if gap > 1e-7 else 0


@pytest.mark.parametrize("model", ["degrees", "labels"])
@pytest.mark.parametrize(
    ("coupling", "directed", "density"),
    [
        (Coupling(), False, 0.3),
        (Coupling(), False, 0.07),
        (Coupling(2, "chain"), False, 0.3),
        (Coupling(copies="present"), False, 0.15),
        (Coupling(1, "ring", "present"), False, 0.15),
        (Coupling(1e7), False, 0.3),  # too stiff for the compiled steps
        (Coupling(), True, 0.3),
        (Coupling(1.5, "chain", "present"), True, 0.2),
    ],
)
def test_every_draw_against_dense_lapack(coupling, directed, density, model):
    rng = np.random.default_rng(1)
    layers = [3 * random_layer(rng, 14, density, directed and x < 2) for x in range(3)]
    test = run(layers, coupling, 25, model=model, seed=3)

    stubs, seeds = stubs_of(layers), np.random.SeedSequence(3).generate_state(26, np.uint64)
    stubs = rewired(stubs, seeds[0]) if model == "degrees" else stubs
    draws = [
        drawn(stubs, coupling.present(layers), model == "degrees", x).layers() for x in seeds[1:]
    ]
    gaps = np.array([dense_gap(draw, coupling) for draw in draws])
    own = np.array([[dense_gap([x], coupling.at(None)) for x in draw] for draw in draws])
    np.testing.assert_allclose(test.values, gaps, rtol=1e-6)
    assert test.faster_share == np.mean((gaps > own.max(1)) & (own.max(1) > 0))
    assert test.p == (1 + (gaps >= dense_gap(layers, coupling) - 1e-9).sum()) / 26
    assert (test.mean, test.sd) == pytest.approx((gaps.mean(), gaps.std(ddof=1)), rel=1e-4)
    if model == "labels":
        np.testing.assert_allclose(own, np.tile(own[0], (25, 1)), rtol=1e-6)


@pytest.mark.parametrize(("directed", "draws"), [(False, 2000), (True, 300)])
def test_the_seed_decides_and_the_cores_do_not(directed, draws):
    rng = np.random.default_rng(2)
    layers = [random_layer(rng, 10, 0.5, directed) for _ in range(2)]
    one, two = (run(layers, Coupling(), draws, threads=threads).values for threads in (1, 2))
    np.testing.assert_array_equal(one, two)
    assert not np.array_equal(one[:9], run(layers, Coupling(), 9, seed=1).values)


@pytest.mark.parametrize("model", ["degrees", "labels"])
def test_a_true_null_is_rejected_no_more_often_than_p_says(model):
    """Independent Erdős-Rényi layers are uniform given their degrees, and unaligned."""
    rng, trials = np.random.default_rng(3), 300
    networks = ([random_layer(rng, 12, 0.4, weighted=False) for _ in "ab"] for _ in range(trials))
    p = np.array(
        [run(x, Coupling(), 19, model=model, seed=i, threads=1).p for i, x in enumerate(networks)]
    )
    for level in (0.05, 0.1, 0.5):
        assert stats.binomtest((p <= level).sum(), trials, level).pvalue > 0.002


@pytest.mark.parametrize("model", ["degrees", "labels"])
def test_two_aligned_communities_are_slower_than_chance(model):
    blocks = np.kron(np.eye(2), np.ones((8, 8))) - np.eye(16)
    blocks[0, 8] = blocks[8, 0] = 1
    test = run([sparse.csr_array(blocks)] * 2, Coupling(), 99, model=model)
    assert test.p == 1 and test.p_slower == 0.01 and "lower" in null_finding(test)


def test_draws_that_tie_count_as_at_least_the_observed():
    test = run([sparse.csr_array(1 - np.eye(5))] * 2, Coupling(), 50)
    assert test.p == test.p_slower == 1 and test.faster_share == 0
    assert "tells nothing" in null_finding(test)


@pytest.mark.parametrize(
    "options", [{"draws": 0}, {"draws": 9, "model": "x"}, {"draws": 9, "seed": -1}]
)
def test_refusals(options):
    with pytest.raises(InputError):
        run([sparse.csr_array(1 - np.eye(3))] * 2, Coupling(), **options)
