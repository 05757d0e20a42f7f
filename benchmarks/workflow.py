"""What is easily left slow: start-up, dry runs, stored data, loading batches and figures."""

import shutil

import numpy as np
import pyarrow.parquet as pq
import torch

from benchmarks.harness import ROOT, Row, best_time, run_command
from fluxplex.ensembles.dataset import open_samples, read_labels
from fluxplex.ensembles.diagram_figures import plot_comparison
from fluxplex.ensembles.grid import Grid
from fluxplex.ensembles.packing import unpack
from fluxplex.learn.device import unpack_on_device

SHARDS = [f"test_{k}" for k in range(4)] + ["train_0", "train_1"]
LABELS = [f"results/data/n100/{shard}.parquet" for shard in SHARDS]


def fastest(*command, cwd=None):
    return min(run_command(*command, cwd=cwd) for _ in range(3))


def rows(scratch):
    seconds, peak = fastest("fluxplex", "--help")
    yield Row(
        "Start-up", "CLI", "--help", seconds, "bare Python", fastest("python", "-c", "")[0], peak
    )

    snakemake = ["snakemake", "--snakefile", ROOT / "Snakefile"]
    (scratch / "empty.smk").write_text("rule all:\n    input: []\n")
    floor = "an empty Snakefile", fastest("snakemake", "-s", "empty.smk", "-n", cwd=scratch)[0]
    paper = ["results/cnn_n500", "--configfile", ROOT / "resources/paper.yaml"]
    for case, target in (("cnn_n100", ["results/cnn_n100"]), ("the paper's N=500", paper)):
        seconds, peak = fastest(*snakemake, "--dry-run", *target, cwd=scratch)
        yield Row("Dry run", "workflow", case, seconds, *floor, peak)

    one_core = run_command(*snakemake, "--cores", 1, *LABELS, cwd=scratch)[0]
    shutil.rmtree(scratch / "results")
    seconds, peak = run_command(*snakemake, "--cores", 2, *LABELS, cwd=scratch)
    case = "65,000 duplexes, N=100, 2 cores"
    yield Row("Sample and label", "workflow", case, seconds, "one core", one_core, peak)
    seconds, peak = fastest(*snakemake, *LABELS, cwd=scratch)
    yield Row("Nothing to do", "workflow", "12 finished jobs", seconds, *floor, peak)
    yield from stored_data([scratch / name for name in LABELS[:4]], scratch)
    seconds, peak = run_command(*snakemake, "--cores", 2, "results/fcnn_l2_n20", cwd=scratch)
    yield Row("Sample to figures", "workflow", "fcnn_l2_n20", seconds, peak_mb=peak)


def stored_data(files, scratch):
    seconds = best_time(lambda: read_labels(files))
    peer = best_time(lambda: pq.read_table(files).to_pandas())
    yield Row("Read and check labels", "library", "40,000 rows", seconds, "pyarrow to pandas", peer)

    labels, settings = read_labels(files)
    samples = open_samples([file.with_suffix(".arrow") for file in files], labels)
    order = np.random.default_rng(0).permutation(len(samples))[:6400].reshape(-1, 64)

    def ours():
        for rows in order:
            unpack_on_device(torch.from_numpy(samples.take(rows)), 100)

    unpacked = torch.utils.data.TensorDataset(
        torch.from_numpy(unpack(samples.take(order.ravel()), 100))
    )
    loader = torch.utils.data.DataLoader(unpacked, 64, shuffle=True)
    peer = best_time(lambda: [len(batch.float()) for (batch,) in loader]) / len(order)
    beside = "DataLoader on 16x the memory"
    yield Row(
        "Load a batch", "library", "64 duplexes, N=100", best_time(ours) / len(order), beside, peer
    )

    grid = Grid.of(settings)
    exact = grid.diagram(labels["bin"], labels["label"])
    seconds = best_time(lambda: plot_comparison(scratch / "phase.png", exact, exact.T, grid, "cnn"))
    yield Row("Draw the phase diagrams", "library", "three panels", seconds)
