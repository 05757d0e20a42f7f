"""Pool the folds' held-out predictions, score them and draw their figures."""

from fluxplex.io.dataset import PREDICTIONS, read_columns, write_columns
from fluxplex.io.history import mean_history, read_history, write_history
from fluxplex.io.stored import write_json
from fluxplex.learn.evaluation import cross_validation_scores, describe
from fluxplex.multiplex.grid import Grid
from fluxplex.plots.classifier import plot_classifier
from fluxplex.workflow.job import result

with result(snakemake, snakemake.params.settings) as folder:
    table, data = read_columns(snakemake.input.predictions, PREDICTIONS)
    histories = [read_history(training) for training in snakemake.input.trainings]
    grid = Grid.of(data)
    metrics = cross_validation_scores(table, grid)

    write_json(folder / "metrics.json", metrics)
    write_columns(folder / "predictions.parquet", PREDICTIONS, table, data)
    write_history(folder, mean_history(histories))
    plot_classifier(folder, table, metrics, histories, grid, snakemake.wildcards.model)
print(f"{snakemake.output[0]}: {describe(metrics)}")
