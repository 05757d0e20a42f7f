"""Stage 4: the normalised cut, on nested levels."""

from fluxplex.fluid.flow import Flow
from fluxplex.fluid.methods import method_named
from fluxplex.fluid.paper.selection import FeatureGraph
from fluxplex.fluid.permeability import Checks, Permeability
from fluxplex.fluid.selection import Selection
from fluxplex.fluid.stages import open_stage, write_stage
from fluxplex.workflow.job import job

settings, inputs = snakemake.params.settings, snakemake.input
k = None if settings["clusters"] == "auto" else settings["clusters"]

with job(snakemake) as folder:
    clustering = method_named(settings["method"], settings["kernel"]).finish(
        *open_stage(inputs.selection, Selection | FeatureGraph),
        *open_stage(inputs.permeability, Checks, Permeability),
        *open_stage(inputs.flow, Flow),
        k,
        settings["seed"],
    )
    write_stage(folder, settings, clustering.model, clustering.cut)
