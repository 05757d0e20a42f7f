"""Label one shard's multiplexes by their spectral gaps."""

from fluxplex.ensembles.dataset import LABELS, read_shard, write_columns
from fluxplex.ensembles.labelling import label_bins
from fluxplex.workflow.job import job

with job(snakemake) as path:
    shard = read_shard(snakemake.input[0])
    settings = snakemake.params.settings | shard.settings  # whose order of keys is that of its axes
    write_columns(path, LABELS, label_bins(shard.packed, settings, shard.bins), settings)
