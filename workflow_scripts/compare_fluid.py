"""Score both fluid methods and their ablations on one table, clean and damaged."""

from fluxplex.comparison.records import write_records
from fluxplex.comparison.runs import run_trials
from fluxplex.comparison.variants import fluid_records
from fluxplex.fluid.inputs.features import naming
from fluxplex.fluid.inputs.stored import open_features
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as path, naming(features := open_features(snakemake.input[0])):
    records = run_trials(fluid_records, features.cells, features.classes(), **settings)
    write_records(path, records.assign(table=snakemake.wildcards.table), settings)
