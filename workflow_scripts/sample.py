"""Draw the multiplexes of one shard's bins."""

from fluxplex.ensembles.dataset import Shard, write_shard
from fluxplex.ensembles.own_code import own_function
from fluxplex.ensembles.shards import sample_bins
from fluxplex.workflow.job import job

with job(snakemake) as path:
    settings, bins = snakemake.params.settings, range(*snakemake.params.bins)
    own = {name: own_function(name) for name in snakemake.params.own}
    write_shard(path, Shard(sample_bins(settings, bins, own), bins, settings))
