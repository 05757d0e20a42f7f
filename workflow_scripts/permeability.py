"""Stage 2: the permeability tensor K."""

from fluxplex.fluid.methods import method_named
from fluxplex.fluid.stages import open_features, open_stage, write_stage
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as folder:
    cells = open_features(snakemake.input.features).cells
    selection = open_stage(snakemake.input.selection)
    method = method_named(settings["method"], settings["kernel"])
    write_stage(folder, method.permeate(cells, selection, settings["seed"]), settings)
