"""Stage 1: which features carry structure."""

from fluxplex.fluid.columns import Columns
from fluxplex.fluid.inputs.features import naming
from fluxplex.fluid.paper import selection as paper
from fluxplex.fluid.selection import select
from fluxplex.fluid.stages import open_features, write_stage
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as folder, naming(features := open_features(snakemake.input.features)):
    if settings["method"] == "paper":
        selection = paper.select(features.cells, settings["seed"], settings["kernel"])
    else:
        selection = select(features.cells, Columns.plain(len(features.names)), settings["seed"])
    write_stage(folder, settings, selection)
