"""Compare every model on one data set with the baselines, the exact solver and the paper."""

from pathlib import Path

import pandas as pd

from fluxplex.ensembles.dataset import open_samples, read_labels
from fluxplex.learn.summary import summary_rows
from fluxplex.learn.summary_figure import plot_summary
from fluxplex.store.formats import read_json, write_json
from fluxplex.workflow.job import result

settings = snakemake.params.settings
with result(snakemake, "summary", settings) as folder:
    models = dict(zip(settings["models"], map(Path, snakemake.input.results), strict=True))
    metrics = {name: read_json(path / "metrics.json") for name, path in models.items()}
    samples = open_samples(snakemake.input.shards, read_labels(snakemake.input.labels)[0])
    rows = summary_rows(snakemake.wildcards.data, metrics, models, samples)

    write_json(folder / "metrics.json", {row["name"]: row for row in rows})
    pd.DataFrame(rows).to_csv(folder / "summary.csv", index=False, float_format="%.6g")
    plot_summary(folder / "summary.png", rows)
