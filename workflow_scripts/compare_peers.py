"""Score the other clustering methods on one table, clean and damaged."""

from fluxplex.fluid.comparison.runs import peer_records, run_trials
from fluxplex.io.clustering.comparison import write_records
from fluxplex.io.clustering.features import naming
from fluxplex.io.clustering.stages import open_features
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as path, naming(features := open_features(snakemake.input[0])):
    records = run_trials(peer_records, features.cells, features.classes(), **settings)
    write_records(path, records.assign(table=snakemake.wildcards.table), settings)
