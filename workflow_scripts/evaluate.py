"""Score a model's predictions beside the baselines, and draw its figures."""

import shutil
from pathlib import Path

from fluxplex.ensembles.dataset import PREDICTIONS, read_columns, read_labels
from fluxplex.ensembles.grid import Grid
from fluxplex.learn.classifier_figures import plot_classifier
from fluxplex.learn.evaluation import describe, held_out_scores
from fluxplex.learn.history import HISTORY_FILE, read_history
from fluxplex.store.formats import write_json
from fluxplex.workflow.job import result

with result(snakemake, "classifier", snakemake.params.settings) as folder:
    table, test_data = read_columns([snakemake.input.predictions], PREDICTIONS)
    training_labels, training_data = read_labels(snakemake.input.training_labels)
    history, grid = read_history(snakemake.input.training), Grid.of(test_data)

    metrics = held_out_scores(table, grid, training_labels, Grid.of(training_data))
    metrics["training_seconds"] = history[-1]["seconds"]

    write_json(folder / "metrics.json", metrics)
    shutil.copy(snakemake.input.predictions, folder / "predictions.parquet")
    for name in ("model.safetensors", HISTORY_FILE):
        shutil.copy(Path(snakemake.input.training, name), folder)
    plot_classifier(folder, table, metrics, [history], grid, snakemake.wildcards.model)
print(f"{snakemake.output[0]}: {describe(metrics)}")
