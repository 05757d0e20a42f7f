"""Score the other clustering methods on one table, clean and damaged."""

from fluxplex.comparison.peers import peer_records
from fluxplex.comparison.records import write_records
from fluxplex.comparison.runs import run_trials
from fluxplex.fluid.inputs.features import naming
from fluxplex.fluid.inputs.stored import open_features
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as path, naming(features := open_features(snakemake.input[0])):
    records = run_trials(peer_records, features.cells, features.classes(), **settings)
    write_records(path, records.assign(table=snakemake.wildcards.table), settings)
