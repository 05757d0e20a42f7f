"""Stage 3: the transition matrix Q."""

from fluxplex.fluid.flow import flow
from fluxplex.fluid.paper import flow as paper
from fluxplex.fluid.permeability import Checks, Permeability
from fluxplex.fluid.stages import open_stage, write_stage
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as folder:
    _, permeability = open_stage(snakemake.input.permeability, Checks, Permeability)
    build = paper.flow if settings["method"] == "paper" else flow
    write_stage(folder, settings, build(permeability, settings["seed"]))
