"""Pool the folds' held-out predictions, score them and draw their figures."""

from pathlib import Path

from fluxplex.ensembles.dataset import PREDICTIONS, read_columns, write_columns
from fluxplex.ensembles.grid import grids_of
from fluxplex.learn.classifier_figures import plot_classifier
from fluxplex.learn.classifier_report import classifier_page
from fluxplex.learn.evaluation import cross_validation_scores, describe
from fluxplex.learn.history import mean_history, read_history, write_history
from fluxplex.store.formats import write_json
from fluxplex.store.report import write_page
from fluxplex.workflow.job import result

name, settings = Path(snakemake.output[0]).name, snakemake.params.settings
with result(snakemake, "cross-validation", settings) as folder:
    table, data = read_columns(snakemake.input.predictions, PREDICTIONS)
    histories = [read_history(training) for training in snakemake.input.trainings]
    model = snakemake.wildcards.model
    metrics = cross_validation_scores(table, grids_of(data))

    write_json(folder / "metrics.json", metrics)
    write_columns(folder / "predictions.parquet", PREDICTIONS, table, data)
    write_history(folder, mean_history(histories))
    captions = plot_classifier(folder, table, metrics, histories, data, model)
    write_page(folder, classifier_page(name, model, metrics, settings, captions))
print(f"{snakemake.output[0]}: {describe(metrics)}")
