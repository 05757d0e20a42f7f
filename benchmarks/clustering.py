"""Fluid clustering: small, wide and large tables beside its peers, and the paper's whole scene.

FLUXPLEX_FULL_SCALE=1 adds the scene, which takes a few minutes. EVoC is in the `peers` extra.
"""

import json
import os
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from benchmarks.harness import ROOT, Row, best_time, reference_data, run_command
from fluxplex import FluidClustering
from fluxplex.fluid.examples import example_table

SCENE = (349, 1905, 151)
FEATURE = "Cluster"
LIBRARY = """import sys, numpy, fluxplex
fluxplex.FluidClustering().fit(numpy.load(sys.argv[1]).reshape(-1, 151))"""


def blended(
    n_rows: int, missing: float = 0, table: str = "houston", seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Rows between two of one class, with noise: a reference table's, or else generated spectra."""
    rng = np.random.default_rng(seed)
    if folder := reference_data():
        frame = pd.read_parquet(folder / f"tables/{table}.parquet").dropna().sort_values("label")
        cells = frame.drop(columns="label").to_numpy("f4")[:, : SCENE[2]]
        classes = pd.factorize(frame["label"])[0]
    else:
        classes = np.repeat(np.arange(15), 200)
        states = 2 * rng.normal(size=(15, 10))[classes] + rng.normal(size=(3000, 10))
        cells = (states @ rng.normal(size=(10, SCENE[2]))).astype("f4")
    first = rng.integers(len(cells), size=n_rows)
    second = rng.integers(*(np.searchsorted(classes, classes[first], s) for s in ("left", "right")))
    rows = cells[first] + rng.random((n_rows, 1), "f4") * (cells[second] - cells[first])
    rows += 0.05 * cells.std(axis=0) * rng.standard_normal(rows.shape, "f4")
    rows[rng.random(rows.shape, "f4") < missing] = np.nan
    return rows, classes[first]


def fluid(cells: np.ndarray, k: int, seed: int) -> np.ndarray:
    return FluidClustering(k, random_state=seed).fit_predict(cells)


def spectral(cells: np.ndarray, k: int, seed: int) -> np.ndarray:
    model = SpectralClustering(k, affinity="nearest_neighbors", random_state=seed, n_jobs=-1)
    return model.fit_predict(scale(cells))


def evoc(cells: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Without a seed, with which it would run on one core. Its noise rows count as one cluster."""
    from evoc import EVoC

    return EVoC(approx_n_clusters=k).fit_predict(scale(cells.astype(float)).astype("f4"))


def beside(cells: np.ndarray, classes: np.ndarray, peers: dict, repeats: int) -> Iterator[Row]:
    """Each method's best time and mean ARI, given k: ours on five seeds, a peer's on `repeats`."""

    def measured(method, seeds: int) -> tuple[float, str]:
        times, scores = [], []
        for seed in range(seeds):
            start = time.perf_counter()
            with warnings.catch_warnings(action="ignore"):  # that the graph is in pieces
                labels = method(cells, len(set(classes)), seed)
            times.append(time.perf_counter() - start)
            scores.append(adjusted_rand_score(classes, labels))
        spread = f" ({min(scores):.2f} to {max(scores):.2f})" * bool(np.ptp(scores) > 0.01)
        return min(times), f"ARI {np.mean(scores):.3f}{spread}"

    seconds, score = measured(fluid, 5)
    case = f"{len(cells):,} x {cells.shape[1]}, {score}"
    for name, peer in peers.items():
        peer_seconds, peer_score = measured(peer, repeats)
        yield Row(FEATURE, "library", case, seconds, f"{name}, {peer_score}", peer_seconds)


def through_files(file: Path, case: str) -> Iterator[Row]:
    """Reading, automatic k, figures and all, through the CLI and through the workflow."""
    seconds, peak = run_command("fluxplex", "cluster", file, "--out", file.with_suffix(""))
    yield Row(FEATURE, "CLI", case, seconds, peak_mb=peak)
    config = {"tables": {file.stem: {"file": str(file)}}}
    (file.parent / "config.yaml").write_text(json.dumps(config))
    target = ["-s", ROOT / "Snakefile", "--cores", "2", f"results/fluid_{file.stem}"]
    seconds, peak = run_command("snakemake", *target, cwd=file.parent)
    yield Row(FEATURE, "workflow", case, seconds, peak_mb=peak)


def scene(scratch: Path, missing: float) -> Iterator[Row]:
    cells = blended(SCENE[0] * SCENE[1], missing)[0]
    np.save(whole := scratch / f"scene{round(100 * missing)}.npy", cells.reshape(SCENE))
    np.save(tenth := scratch / "tenth.npy", cells[::10])
    case = f"{len(cells):,} x {SCENE[2]}, {missing:.0%} missing"
    small, small_peak = run_command("python", "-c", LIBRARY, tenth)
    yield Row(FEATURE, "library", f"a tenth of {case}", small, peak_mb=small_peak)
    seconds, peak = run_command("python", "-c", LIBRARY, whole)
    yield Row(FEATURE, "library", case, seconds, peak_mb=peak, growth=seconds / small)
    yield from through_files(whole, case)


def rows(scratch: Path) -> Iterator[Row]:
    full = bool(os.environ.get("FLUXPLEX_FULL_SCALE"))
    small = example_table("breast_cancer")
    small.to_csv(scratch / "small.csv", index=False)
    cells, classes = small.drop(columns="label").to_numpy(), small["label"].to_numpy()
    peers = {"scikit-learn's kNN spectral": spectral}
    yield from beside(cells, classes, peers, 5)
    model = FluidClustering().fit(cells)
    yield Row("Predict communities", "library", "569 x 30", best_time(lambda: model.predict(cells)))
    yield from through_files(scratch / "small.csv", "569 x 30")
    yield from beside(*make_blobs(300, 3000, centers=5, cluster_std=20, random_state=0), peers, 2)
    yield from beside(*make_blobs(6000, 20, centers=300, random_state=0), peers, 1)
    evoc(blended(3000)[0], 15, 0)  # it compiles its kernels
    yield from beside(*blended(100_000), {"EVoC, told k": evoc}, 2)
    if full:
        yield from scene(scratch, 0)
        yield from scene(scratch, 0.1)
