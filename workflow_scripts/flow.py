"""Stage 3: the transition matrix Q."""

from fluxplex.fluid.methods import method_named
from fluxplex.fluid.stages import open_stage, write_stage
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as folder:
    selection = open_stage(snakemake.input.selection)
    permeability = open_stage(snakemake.input.permeability)
    method = method_named(settings["method"], settings["kernel"])
    write_stage(folder, method.flow(permeability, selection, settings["seed"]), settings)
