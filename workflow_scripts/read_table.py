"""Part a listed table into its features and the columns that are carried along."""

from fluxplex.fluid.inputs.features import read_features
from fluxplex.fluid.stages import write_features
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as folder:
    table = read_features(
        snakemake.input[0], settings["label"], settings["ignore"], settings["use"]
    )
    write_features(folder, table, settings)
