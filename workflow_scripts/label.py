"""Label one shard's multiplexes by their spectral gaps."""

from fluxplex.ensembles.dataset import LABELS, read_shard, write_columns
from fluxplex.ensembles.labelling import label_bins
from fluxplex.workflow.job import job

with job(snakemake) as path:
    settings, shard = snakemake.params.settings, read_shard(snakemake.input[0])
    write_columns(path, LABELS, label_bins(shard.packed, settings, shard.bins), settings)
