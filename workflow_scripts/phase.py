"""Draw the exact phase diagram, with λ2(w) for a sample on each side of the boundary."""

import numpy as np

from fluxplex.io.dataset import DIAGRAM, open_samples, read_labels, write_columns
from fluxplex.io.stored import write_json
from fluxplex.multiplex.grid import Grid
from fluxplex.multiplex.phase import typical_samples
from fluxplex.plots.exact_phase import plot_exact_phase
from fluxplex.workflow.job import result

with result(snakemake, snakemake.params.settings) as folder:
    labels, settings = read_labels(snakemake.input.labels)
    samples, grid = open_samples(snakemake.input.shards, labels), Grid.of(settings)
    shares = grid.diagram(labels["bin"], labels["label"]).ravel()

    write_json(
        folder / "metrics.json", {"n_test": len(samples), "positive_share": samples.labels.mean()}
    )
    diagram = {"p": grid.centres(np.arange(len(shares))), "share": shares}
    write_columns(folder / "diagram.parquet", DIAGRAM, diagram, settings)
    plot_exact_phase(folder, labels, typical_samples(samples), grid)
