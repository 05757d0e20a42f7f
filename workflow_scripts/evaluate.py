"""Score a model's predictions beside the baselines, and draw its figures."""

import shutil
from pathlib import Path

from fluxplex.ensembles.dataset import PREDICTIONS, read_columns, read_labels
from fluxplex.ensembles.grid import grids_of
from fluxplex.learn.classifier_figures import plot_classifier
from fluxplex.learn.classifier_report import classifier_page
from fluxplex.learn.evaluation import describe, held_out_scores
from fluxplex.learn.history import HISTORY_FILE, read_history
from fluxplex.store.formats import write_json
from fluxplex.store.report import write_page
from fluxplex.workflow.job import result

name, settings = Path(snakemake.output[0]).name, snakemake.params.settings
with result(snakemake, "classifier", settings) as folder:
    table, test_data = read_columns([snakemake.input.predictions], PREDICTIONS)
    training_labels, training_data = read_labels(snakemake.input.training_labels)
    history, model = read_history(snakemake.input.training), snakemake.wildcards.model

    metrics = held_out_scores(table, grids_of(test_data), training_labels, training_data["n_nodes"])
    metrics["training_seconds"] = history[-1]["seconds"]

    write_json(folder / "metrics.json", metrics)
    shutil.copy(snakemake.input.predictions, folder / "predictions.parquet")
    for file in ("model.safetensors", HISTORY_FILE):
        shutil.copy(Path(snakemake.input.training, file), folder)
    captions = plot_classifier(folder, table, metrics, [history], test_data, model)
    write_page(folder, classifier_page(name, model, metrics, settings, captions))
print(f"{snakemake.output[0]}: {describe(metrics)}")
