"""Stage 1: which features carry structure."""

from fluxplex.fluid.inputs.features import naming
from fluxplex.fluid.methods import check_size, method_named
from fluxplex.fluid.stages import open_features, write_stage
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as folder, naming(features := open_features(snakemake.input.features)):
    check_size(features.cells.shape)
    method = method_named(settings["method"], settings["kernel"])
    write_stage(folder, method.select(features.cells, settings["seed"]), settings)
