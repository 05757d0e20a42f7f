"""Draw the exact phase diagram, with λ2(w) for a sample on each side of the boundary."""

import numpy as np

from fluxplex.ensembles.dataset import DIAGRAM, open_samples, read_labels, write_columns
from fluxplex.ensembles.grid import Grid
from fluxplex.ensembles.phase import typical_samples
from fluxplex.ensembles.phase_figure import plot_exact_phase
from fluxplex.store.formats import write_json
from fluxplex.workflow.job import result

with result(snakemake, "phase diagram", snakemake.params.settings) as folder:
    labels, settings = read_labels(snakemake.input.labels)
    samples, grid = open_samples(snakemake.input.shards, labels), Grid.of(settings)
    shares = grid.diagram(labels["bin"], labels["label"]).ravel()

    write_json(
        folder / "metrics.json", {"n_test": len(samples), "positive_share": samples.labels.mean()}
    )
    diagram = {"p": grid.centres(np.arange(len(shares))), "share": shares}
    write_columns(folder / "diagram.parquet", DIAGRAM, diagram, settings)
    plot_exact_phase(folder, labels, typical_samples(samples), grid)
