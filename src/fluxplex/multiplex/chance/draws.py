"""Make and solve a null model's draws. Each has its own seed, so the cores change nothing."""

from functools import partial

import joblib
import numpy as np
from numpy.typing import NDArray

from fluxplex.errors import InputError
from fluxplex.multiplex.chance.compiled_draws import Frame, draw_all
from fluxplex.multiplex.chance.rewiring import Stubs, drawn, rewired, stubs_of
from fluxplex.multiplex.verdict import judge
from fluxplex.progress import progress_bar
from fluxplex.spectral.connectivity import Layers, is_directed
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.laplacian import MAX_LINKS, SupraLaplacian, Vector
from fluxplex.spectral.modes import lambda2, layer_lambda2
from fluxplex.spectral.threads import serial_libraries

_BATCH_EDGES = 50_000  # drawn in one compiled call, which then takes some 30 ms
_PROCESS_DRAWS = 300  # of a small network: fewer take less time than starting processes does


def solve_draws(
    layers: Layers, coupling: Coupling, draws: int, model: str, seed: int, threads: int | None
) -> tuple[Vector, NDArray[np.bool_]]:
    """Each draw's λ2, or NaN, and whether its verdict is ``faster``."""
    laplacian, keeps_degrees = SupraLaplacian(layers, coupling), model == "degrees"
    unit, present = laplacian.unit, laplacian.present
    seeds = np.random.SeedSequence(seed).generate_state(draws + 1, np.uint64)
    stubs, best = stubs_of([layer / unit for layer in layers]), np.nan
    if keeps_degrees:
        # Every chain starts from one rewiring. The observed is then exchangeable with the draws,
        # and p is valid however slowly the chain mixes (Besag and Clifford 1989).
        stubs = rewired(stubs, seeds[0])
    else:
        best = max(layer_lambda2(layer, coupling.copies) for layer in layers) / unit
    scaled = coupling.at(laplacian.strength or None)
    cores, edges = threads or joblib.cpu_count(), len(stubs.own) // 2 + laplacian.size
    results = np.full((draws, 2), np.nan)

    with progress_bar(f"null model ({model})", draws, "draw", leave=False) as bar:

        def run(solve: partial, todo: NDArray[np.intp], batch: int, **options: object) -> None:
            parts = np.array_split(todo, -(-len(todo) // batch))
            workers = joblib.Parallel(return_as="generator", **options)
            jobs = workers(joblib.delayed(solve)(seeds[1 + part]) for part in parts)
            for part, found in zip(parts, jobs, strict=True):
                results[part] = found
                bar.update(np.count_nonzero(~np.isnan(found[:, 0])))

        if not is_directed(layers) and laplacian.copies.n_links <= MAX_LINKS:
            ends = np.ascontiguousarray(laplacian.copies.links.T, np.uint32)
            rows = np.ascontiguousarray(laplacian.rows, np.int32)
            frame = Frame(present, rows, laplacian.mass, ends, laplacian.strength, best)
            compiled = partial(draw_all, stubs, frame, keeps_degrees)
            run(
                compiled,
                np.arange(draws),
                -(-_BATCH_EDGES // edges),
                n_jobs=cores,
                prefer="threads",
            )
        if len(rest := np.flatnonzero(np.isnan(results[:, 0]))):
            general = partial(_solve_each, stubs, present, keeps_degrees, scaled, best)
            is_long = len(rest) * (1 + edges / 1000) > _PROCESS_DRAWS
            run(
                general,
                rest,
                max(1, 10_000 // (edges + 1000)),
                n_jobs=cores if is_long else 1,
                max_nbytes=None,
            )
    return results[:, 0] * unit, results[:, 1] == 1


def _solve_each(
    stubs: Stubs,
    present: NDArray[np.bool_],
    keeps_degrees: bool,
    coupling: Coupling,
    best: float,
    seeds: NDArray[np.uint64],
) -> NDArray[np.float64]:
    """As `draw_all`, with the solver that takes direction and any range of weights."""
    results = np.full((len(seeds), 2), np.nan)
    with serial_libraries():
        for draw, seed in enumerate(seeds):
            layers = drawn(stubs, present, keeps_degrees, seed).layers()
            try:
                gap = lambda2(layers, coupling)
                own = _best_layer(layers, coupling, gap) if np.isnan(best) else best
            except InputError:
                continue
            results[draw] = gap, judge(gap, own).verdict == "faster"
    return results


def _best_layer(layers: Layers, coupling: Coupling, enough: float) -> float:
    """The best layer's λ2, or any layer's that reaches `enough`."""
    best = 0.0
    for layer in layers:
        if best < enough:
            best = max(best, layer_lambda2(layer, coupling.copies))
    return best
