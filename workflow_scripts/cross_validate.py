"""Pool the folds' held-out predictions, score them and draw their figures."""

from fluxplex.ensembles.dataset import PREDICTIONS, read_columns, write_columns
from fluxplex.ensembles.grid import Grid
from fluxplex.learn.classifier_figures import plot_classifier
from fluxplex.learn.evaluation import cross_validation_scores, describe
from fluxplex.learn.history import mean_history, read_history, write_history
from fluxplex.store.formats import write_json
from fluxplex.workflow.job import result

with result(snakemake, "cross-validation", snakemake.params.settings) as folder:
    table, data = read_columns(snakemake.input.predictions, PREDICTIONS)
    histories = [read_history(training) for training in snakemake.input.trainings]
    grid = Grid.of(data)
    metrics = cross_validation_scores(table, grid)

    write_json(folder / "metrics.json", metrics)
    write_columns(folder / "predictions.parquet", PREDICTIONS, table, data)
    write_history(folder, mean_history(histories))
    plot_classifier(folder, table, metrics, histories, grid, snakemake.wildcards.model)
print(f"{snakemake.output[0]}: {describe(metrics)}")
