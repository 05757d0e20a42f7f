"""Apply a trained model to samples that it never saw."""

from pathlib import Path

from fluxplex.ensembles.dataset import PREDICTIONS, open_samples, read_labels, write_columns
from fluxplex.learn.architectures import own_code
from fluxplex.learn.prediction import predict_table
from fluxplex.workflow.job import job

with job(snakemake) as path:
    labels, settings = read_labels(snakemake.input.labels)
    samples = open_samples(snakemake.input.shards, labels)
    accelerator = snakemake.config["training"]["accelerator"]
    code = own_code(snakemake.params.architecture)
    table = predict_table(Path(snakemake.input.training), samples, labels, accelerator, code)
    write_columns(path, PREDICTIONS, table, settings)
