"""Stage 1: which features carry structure."""

from fluxplex.fluid.inputs.features import naming
from fluxplex.fluid.inputs.stored import open_features
from fluxplex.fluid.paper import selection as paper
from fluxplex.fluid.selection import select
from fluxplex.fluid.stages import write_stage
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as folder, naming(features := open_features(snakemake.input.features)):
    if settings["method"] == "paper":
        selection = paper.select(features.cells, settings["seed"], settings["kernel"])
    else:
        selection = select(features.cells, features.columns(), settings["seed"])
    write_stage(folder, settings, selection)
