"""Stage 4: the normalised cut, and the report on it."""

from fluxplex.fluid.flow import Flow
from fluxplex.fluid.inputs.features import naming
from fluxplex.fluid.methods import method_named
from fluxplex.fluid.output.communities import write_communities
from fluxplex.fluid.paper.selection import FeatureGraph
from fluxplex.fluid.permeability import Checks, Permeability
from fluxplex.fluid.selection import Selection
from fluxplex.fluid.stages import open_features, open_stage
from fluxplex.workflow.job import result

settings, inputs = snakemake.params.settings, snakemake.input
k = None if settings["clusters"] == "auto" else settings["clusters"]

with (
    result(snakemake, "clustering", settings) as folder,
    naming(features := open_features(inputs.features)),
):
    clustering = method_named(settings["method"], settings["kernel"]).finish(
        *open_stage(inputs.selection, Selection | FeatureGraph),
        *open_stage(inputs.permeability, Checks, Permeability),
        *open_stage(inputs.flow, Flow),
        k,
        settings["seed"],
    )
    found = write_communities(folder, features, clustering)
print(f"{snakemake.output[0]}: {found}")
