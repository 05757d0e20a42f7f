"""Stage 2: the permeability tensor K."""

from fluxplex.fluid.inputs.stored import open_features
from fluxplex.fluid.paper import permeability as paper
from fluxplex.fluid.paper.selection import FeatureGraph
from fluxplex.fluid.permeability import fit_checks, permeate
from fluxplex.fluid.selection import Selection
from fluxplex.fluid.stages import open_stage, write_stage
from fluxplex.workflow.job import job

settings = snakemake.params.settings

with job(snakemake) as folder:
    features = open_features(snakemake.input.features)
    (selection,) = open_stage(snakemake.input.selection, Selection | FeatureGraph)
    if settings["method"] == "paper":
        checks, permeability = None, paper.permeate(features.cells, selection)
    else:
        checks = fit_checks(features.cells, selection, settings["seed"], features.has_clock)
        permeability = permeate(features.cells, selection, checks, features.has_clock)
    write_stage(folder, settings, checks, permeability)
