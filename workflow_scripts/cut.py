"""Stage 4: the normalised cut, and the report on it."""

from fluxplex.fluid.inputs.features import naming
from fluxplex.fluid.methods import Clustering, method_named
from fluxplex.fluid.output.communities import write_communities
from fluxplex.fluid.stages import open_features, open_stage
from fluxplex.workflow.job import result

settings, inputs = snakemake.params.settings, snakemake.input
k = None if settings["clusters"] == "auto" else settings["clusters"]

with (
    result(snakemake, "clustering", settings) as folder,
    naming(features := open_features(inputs.features)),
):
    selection, flow = open_stage(inputs.selection), open_stage(inputs.flow)
    method = method_named(settings["method"], settings["kernel"])
    cut = method.cut(flow, selection, k, settings["seed"])
    clustering = Clustering(selection, open_stage(inputs.permeability), flow, cut)
    found = write_communities(folder, features, clustering)
print(f"{snakemake.output[0]}: {found}")
