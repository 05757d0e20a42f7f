"""From a file to answers: `cluster` and `assign` with all their outputs, and known labels.

The large scene has a tenth of the paper's 664,845 x 151 pixels, and all of them under
FLUXPLEX_FULL_SCALE=1. `python -m benchmarks.answer_quality` measures how good the answers are.
"""

import json
import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.impute import KNNImputer
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading

from benchmarks.answer_quality import draw
from benchmarks.clustering import SCENE, blended
from benchmarks.harness import ROOT, Row, best_time, run_command
from fluxplex import FluidClustering, load_clustering
from fluxplex.fluid.examples import example_table

SCRIPT = """import sys, matplotlib.pyplot as plt, pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale
points = scale(pd.read_csv(sys.argv[1]).drop(columns="label"))
labels = KMeans(10, n_init=10).fit_predict(points)
pd.DataFrame({"community": labels}).to_csv("labels.csv")
plt.scatter(*PCA(2).fit_transform(points).T, c=labels)
plt.savefig("labels.png", dpi=200)"""
PEER = "a pandas, scikit-learn and matplotlib script"


def small_commands(scratch: Path) -> Iterator[Row]:
    """The best of three, taking turns, so that all meet the same machine."""
    example_table("digits").to_csv(table := scratch / "digits.csv", index=False)
    commands = [
        ("python", "-c", SCRIPT, table),
        ("fluxplex", "cluster", table, "--out", "digits"),
        ("fluxplex", "assign", "digits", table, "--out", "again"),
    ]
    times = [[run_command(*command, cwd=scratch)[0] for command in commands] for _ in range(3)]
    script, cluster, assign = np.min(times, axis=0)
    yield Row("Cluster, all outputs", "CLI", "digits", cluster, PEER, script)
    yield Row("Assign, all outputs", "CLI", "digits", assign, PEER, script)

    (scratch / "config.yaml").write_text(json.dumps({"tables": {"own": {"file": table.name}}}))
    target = ("snakemake", "-s", ROOT / "Snakefile", "--cores", 2, "results/fluid_own")
    run_command(*target, cwd=scratch)  # the first run also creates MLflow's store
    shutil.rmtree(scratch / "results")
    seconds = run_command(*target, cwd=scratch)[0]
    yield Row("Cluster, all outputs", "workflow", "digits", seconds, "the CLI", cluster)


def scenes(scratch: Path) -> Iterator[Row]:
    height = SCENE[0] if os.environ.get("FLUXPLEX_FULL_SCALE") else SCENE[0] // 10
    cube = blended(height * SCENE[1])[0].reshape(height, *SCENE[1:])
    np.save(whole := scratch / "whole.npy", cube)
    np.save(tenth := scratch / "tenth.npy", cube[:, ::10])
    case, out = f"a scene of {height * SCENE[1]:,} x {SCENE[2]}", scratch / "scene"
    for name, command in {
        "Cluster": lambda file: ("cluster", file, "--out", out),
        "Assign": lambda file: ("assign", out, file, "--out", scratch / "assigned"),
    }.items():
        small = run_command("fluxplex", *command(tenth))[0]
        seconds, peak = run_command("fluxplex", *command(whole))
        yield Row(
            f"{name}, all outputs", "CLI", case, seconds, peak_mb=peak, growth=seconds / small
        )


def library(cells: np.ndarray, classes: np.ndarray, scratch: Path, repeats: int) -> Iterator[Row]:
    """Each answer beside scikit-learn's nearest tool, which learns from at most 6,000 rows."""
    case, points = f"{len(cells):,} x {cells.shape[1]}", scale(cells)
    model = FluidClustering(len(set(classes))).fit(cells[:6000])
    neighbours = KNeighborsClassifier(10).fit(points[:6000], model.labels_)
    outliers = LocalOutlierFactor(novelty=True).fit(points[:6000])
    gappy = np.where(np.random.default_rng(0).random(cells.shape) < 0.05, np.nan, cells)[:5000]
    known, timed = draw(classes, 0), partial(best_time, repeats=repeats)
    for feature, ours, rows, peer, theirs in [
        ("Predict communities", model.predict, cells, "kNN vote", neighbours.predict),
        ("Probabilities", model.predict_proba, cells, "kNN vote", neighbours.predict_proba),
        ("Novelty", model.novelty, cells, "local outlier factor", outliers.score_samples),
        ("Repair", model.repair, gappy, "KNNImputer", KNNImputer().fit(cells[:6000]).transform),
    ]:
        seconds, other = timed(partial(ours, rows)), timed(partial(theirs, rows))
        yield Row(feature, "library", f"{len(rows):,} x {rows.shape[1]}", seconds, peer, other)
    seconds = timed(lambda: FluidClustering().fit(cells, known=known))
    other = timed(lambda: LabelSpreading(kernel="knn", alpha=0.9, max_iter=200).fit(points, known))
    yield Row("Known labels", "library", case, seconds, "label spreading", other)
    seconds = timed(lambda: model.save(scratch) or load_clustering(scratch))
    yield Row("Save and load a clustering", "library", f"fitted on {len(model.labels_):,}", seconds)


def rows(scratch: Path) -> Iterator[Row]:
    digits = example_table("digits")
    yield from library(digits.iloc[:, :-1].to_numpy(), digits["label"].to_numpy(), scratch, 3)
    yield from library(*blended(30_000), scratch, 1)
    yield from small_commands(scratch)
    yield from scenes(scratch)
