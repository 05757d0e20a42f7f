"""Compare every model on one data set with the baselines, the exact solver and the paper."""

import math
from pathlib import Path

from fluxplex.ensembles.dataset import open_samples, read_labels
from fluxplex.learn.architectures import own_code
from fluxplex.learn.predictor import load_model
from fluxplex.learn.summary import summary_rows
from fluxplex.learn.summary_figure import plot_summary
from fluxplex.learn.summary_report import FIGURE, summary_page
from fluxplex.report.csv_file import write_csv
from fluxplex.store.formats import read_json, write_json
from fluxplex.store.report import write_page
from fluxplex.workflow.job import result

name, settings = snakemake.wildcards.data, snakemake.params.settings
with result(snakemake, "summary", settings) as folder:
    metrics, models = {}, {}
    for (model, recipe), path in zip(
        settings["models"].items(), snakemake.input.results, strict=True
    ):
        metrics[model] = read_json(Path(path, "metrics.json"))
        models[model] = load_model(path, "cpu", code=own_code(recipe["architecture"]))
    samples = open_samples(snakemake.input.shards, read_labels(snakemake.input.labels)[0])
    rows = summary_rows(name, metrics, models, samples, settings["data"].get("coupling", math.inf))

    write_json(folder / "metrics.json", {row["name"]: row for row in rows})
    keys = dict.fromkeys(key for row in rows for key in row)
    write_csv(folder / "summary.csv", {key: [row.get(key) for row in rows] for key in keys})
    plot_summary(folder / FIGURE, rows)
    write_page(folder, summary_page(name, rows, settings["data"]))
