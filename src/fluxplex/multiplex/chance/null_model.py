"""The multiplex's λ2 and verdict among those of random multiplexes like it."""

from dataclasses import dataclass, field
from numbers import Integral

import numpy as np

from fluxplex.errors import InputError
from fluxplex.multiplex.labels import TOLERANCE
from fluxplex.multiplex.verdict import Outcome
from fluxplex.spectral.connectivity import Layers
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.laplacian import Vector

MODELS = ("degrees", "labels")
MAX_DRAWS = 1_000_000


@dataclass(frozen=True, eq=False)
class NullTest:
    """λ2 of `draws` random multiplexes, beside the `observed` one.

    Attributes:
        values: Each draw's λ2; NaN where the solver could not bound its error.
        p: (1 + draws whose λ2 is at least the observed) / (1 + draws). Unsolved ones count too.
        faster_share: Of the solved draws, those whose own verdict is ``faster``.
    """

    model: str
    draws: int
    seed: int
    observed: float
    mean: float
    sd: float
    p: float
    faster_share: float
    values: Vector = field(repr=False)

    @property
    def unsolved(self) -> int:
        return int(np.isnan(self.values).sum())

    @property
    def disconnected_share(self) -> float:
        return float((self.values == 0).sum() / (self.draws - self.unsolved))

    @property
    def p_slower(self) -> float:
        """As `p`, for the other tail: the draws whose λ2 is at most the observed."""
        above = np.count_nonzero(self.values > self.observed * (1 + TOLERANCE))
        return float((1 + self.draws - above) / (1 + self.draws))


def check_null(draws: int, model: str, seed: int) -> None:
    if not (isinstance(draws, Integral) and 1 <= draws <= MAX_DRAWS):
        raise InputError(f"the null test takes 1 to {MAX_DRAWS:,} draws, not {draws}")
    if model not in MODELS:
        raise InputError(f"the null model must be {' or '.join(MODELS)}, not {model!r}")
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"the seed must be a whole number from 0 up, not {seed}")


def null_test(
    layers: Layers,
    coupling: Coupling,
    observed: Outcome,
    draws: int,
    model: str = "degrees",
    seed: int = 0,
    threads: int | None = None,
) -> NullTest:
    """Compare the `observed` outcome of `layers`, rates applied, with that of random ones.

    Args:
        model: ``degrees`` rewires each layer and keeps its degrees. ``labels`` permutes each
            layer's nodes, which keeps its λ2 and destroys only the layers' alignment.
        threads: How many cores to use, by default all. The result does not depend on it.
    """
    from fluxplex.multiplex.chance.draws import solve_draws  # which loads Numba

    check_null(draws, model, seed)
    values, is_faster = solve_draws(layers, coupling, int(draws), model, int(seed), threads)
    if not (is_solved := ~np.isnan(values)).any():
        raise InputError(f"the null test is refused: λ2 of none of the {model} draws was bounded")
    below = np.count_nonzero(values < observed.lambda2 * (1 - TOLERANCE))
    unit = values[is_solved].max() or 1  # so that no square overflows
    return NullTest(
        model,
        int(draws),
        int(seed),
        observed.lambda2,
        mean=float(values[is_solved].mean()),
        sd=float(unit * (values[is_solved] / unit).std(ddof=int(is_solved.sum() > 1))),
        p=float((1 + draws - below) / (1 + draws)),
        faster_share=float(is_faster[is_solved].mean()),
        values=values,
    )
