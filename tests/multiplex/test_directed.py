"""Directed layers: closed forms, and the cases in which LAPACK or a shift of 0 goes wrong."""

import numpy as np
import pytest
from scipy import linalg, sparse

from fluxplex import InputError, Multiplex, analyze
from fluxplex.multiplex import analysis
from fluxplex.spectral import directed, leftmost, peak
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.diffusion import decay
from fluxplex.spectral.modes import lambda2


def cycle(size):
    return sparse.csr_array(sparse.eye_array(size, k=1) + sparse.eye_array(size, k=1 - size))


def path(size, back=0.0):
    layer = sparse.csr_array(sparse.eye_array(size, k=1) + back * sparse.eye_array(size, k=-1))
    layer.eliminate_zeros()
    return layer


def fixed_out_degree(size, degree, rng):
    sources = np.arange(size).repeat(degree)
    targets = (sources + rng.integers(1, size, len(sources))) % size
    return sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))


@pytest.mark.slow
@pytest.mark.parametrize("size", [4, 12, 70])
def test_opposite_cycles_peak_at_a_finite_coupling(size):
    result = analyze(Multiplex.from_layers([cycle(size), cycle(size).T]))
    gap, sine = 1 - np.cos(2 * np.pi / size), np.sin(2 * np.pi / size)
    assert result.verdict == "tie" and result.lambda2 == pytest.approx(gap, rel=1e-10)
    if size > 4:
        assert result.best_coupling == pytest.approx(sine, rel=1e-5)
        assert result.transition_coupling == pytest.approx(gap, rel=1e-6)
    assert result.best_lambda2 == pytest.approx(gap + sine, rel=1e-5)
    assert result.at(sine).lambda2 == pytest.approx(gap + sine, rel=1e-6)  # a defective eigenvalue
    assert result.faster_couplings == ((pytest.approx(gap / 2), np.inf),)
    assert not result.omitted


@pytest.mark.slow
def test_only_a_range_of_couplings_beats_the_best_layer(dense):
    layers = [cycle(12).toarray(), 0.7 * cycle(12).T.toarray()]
    result = analyze(Multiplex.from_layers(layers))
    ((low, high),) = result.faster_couplings
    assert result.verdict == "slower" and low == result.onset_coupling < result.best_coupling < high
    for coupling in (low, high):
        assert dense.rates(layers, coupling)[1] == pytest.approx(result.best_layer.lambda2)
    sampled = max(dense.rates(layers, w)[1] for w in np.geomspace(low, high, 200))
    assert sampled <= result.best_lambda2 < 1.02 * sampled


@pytest.mark.parametrize("size", [60, 20_000])
def test_directed_paths(size):
    result = analyze(Multiplex.from_layers([path(size), path(size)]), 5)
    assert (result.verdict, result.traps) == ("tie", (str(size - 1),))
    assert result.lambda2 == pytest.approx(1, rel=1e-12)


@pytest.mark.parametrize("size", [20, 200, pytest.param(1_500, marks=pytest.mark.slow)])
def test_biased_paths(size):
    expected = 1.01 - 0.2 * np.cos(np.pi / size)
    assert lambda2([path(size, 0.01)] * 2, Coupling(5)) == pytest.approx(expected, rel=1e-8)


def test_a_long_cycle_whose_slowest_mode_turns_far_faster_than_it_decays():
    expected = 2 * np.sin(np.pi / 3_000) ** 2
    assert lambda2([cycle(3_000)] * 2, Coupling(1)) == pytest.approx(expected, rel=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("factor_work", [0, 1e10])
def test_the_lowest_real_part_is_found_far_from_zero(dense, monkeypatch, factor_work):
    """A heavy cycle turns fast and decays slowly, behind many eigenvalues that are nearer to 0."""
    monkeypatch.setattr(leftmost, "factor_work", lambda _: factor_work)
    monkeypatch.setattr(directed, "_LAST_RESORT_SIZE", 0)
    hidden = 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        size = 50 + 15 * seed
        heavy = sparse.block_diag([size**2 / 50 * cycle(size), fixed_out_degree(size, 2, rng)])
        out, back = (fixed_out_degree(size, 1, rng) for _ in range(2))
        layers = [heavy.tocsr(), sparse.block_array([[None, 0.2 * out], [back, None]]).tocsr()]
        values = np.linalg.eigvals(dense.general([x.toarray() for x in layers], None))
        expected = np.sort(values.real)[1]
        hidden += np.sort(values[np.argsort(abs(values))[1:7]].real)[0] > 1.001 * expected
        assert lambda2(layers, Coupling()) == pytest.approx(expected, rel=1e-8)
    assert hidden > 5


@pytest.mark.parametrize("coupling", [None, 1])
def test_a_spectrum_that_fills_a_disc(dense, coupling):
    rng = np.random.default_rng(0)
    layers = [fixed_out_degree(150, 5, rng) for _ in range(3)]
    expected = dense.rates([x.toarray() for x in layers], coupling)[1]
    assert lambda2(layers, Coupling().at(coupling)) == pytest.approx(expected, rel=1e-8)


def test_traps_are_named_and_decide_a_zero():
    fork = np.zeros((4, 4))
    fork[0, 1] = fork[0, 2] = fork[2, 3] = fork[3, 2] = 1
    result = analyze(Multiplex.from_layers([fork, fork]))
    assert (result.verdict, result.lambda2, result.components) == ("disconnected", 0, 2)
    assert (result.traps, result.cut_off) == (("1", "2", "3"), ("1",))
    assert result.other_reading.verdict == "tie"


@pytest.mark.parametrize("coupling", [1e-4, 1e4, 1e7, 1e9, 1e12, 1e200])
def test_extreme_couplings(coupling):
    gap, sine = 1 - np.cos(np.pi / 3), np.sin(np.pi / 3)
    expected = 2 * coupling if coupling < 1 else gap + sine**2 / 2 / coupling
    found = analyze(Multiplex.from_layers([cycle(6), cycle(6).T]), coupling).lambda2
    assert found == pytest.approx(expected, rel=1e-6)


def test_a_value_whose_error_is_not_bounded_is_refused(monkeypatch):
    with pytest.raises(InputError, match="cannot be bounded"):
        lambda2([cycle(6), cycle(6).T], Coupling(1e-14))
    # Left unscaled, this matrix has residuals of 1e-14 at points far from any eigenvalue.
    monkeypatch.setattr(directed, "rescaled", lambda matrix, _: matrix)
    monkeypatch.setattr(directed, "balance", lambda matrix: np.zeros(matrix.shape[0]))
    with pytest.raises(InputError, match="cannot be bounded"):
        lambda2([path(100, 0.01)], Coupling())


def test_limits_refuse_at_once_and_cost_only_what_they_must(monkeypatch):
    multiplex = Multiplex.from_layers([cycle(12), cycle(12).T])
    monkeypatch.setattr(peak, "MAX_ROWS", 20)
    result = analyze(multiplex, 1)
    assert result.verdict == "faster" and result.best_lambda2 is None
    assert "up to 20 copies" in result.omitted["the fastest coupling and the onset"]
    monkeypatch.setattr(analysis, "MAX_PAIRED_ROWS", 20)
    three = analyze(Multiplex.from_layers([cycle(12)] * 3))
    assert result.pairs and not three.pairs and "--layers" in three.omitted["pairs of layers"]
    monkeypatch.setattr(directed, "MAX_ROWS", 20)
    with pytest.raises(InputError, match="past the limit of 20"):
        analyze(multiplex, 1)


@pytest.mark.parametrize("size", [6, pytest.param(360, marks=pytest.mark.slow)])
def test_diffusion_follows_the_matrix_exponential(dense, size):
    layers = [cycle(size), fixed_out_degree(size, 2, np.random.default_rng(0))]
    start, times = np.random.default_rng(1).standard_normal((2, size)), np.linspace(0, 4, 3)
    step = linalg.expm(-2 * dense.general([x.toarray() for x in layers], 0.5))
    states = [x := start.ravel(), step @ x, step @ step @ x]
    expected = np.std(states, axis=1) / x.std()
    np.testing.assert_allclose(decay(layers, Coupling(0.5), start, times), expected, rtol=1e-8)
