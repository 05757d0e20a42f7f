"""A clustering's answers, model, figures and report."""

from fluxplex.fluid.cut import Cut
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.read import read_blocks
from fluxplex.fluid.inputs.stored import open_features
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.model import Model
from fluxplex.fluid.output.communities import write_communities
from fluxplex.fluid.output.drawing import drawing_aside
from fluxplex.fluid.permeability import Checks, Permeability
from fluxplex.fluid.stages import open_stage
from fluxplex.workflow.job import result

settings, inputs = snakemake.params.settings, snakemake.input

with result(snakemake, "clustering", settings) as folder, drawing_aside() as drawings:
    features = open_features(inputs.features)
    _, permeability = open_stage(inputs.permeability, Checks, Permeability)
    model, cut = open_stage(inputs.cut, Model, Cut)
    clustering = Clustering(model, permeability, *open_stage(inputs.flow, Flow), cut)
    strips = read_blocks(snakemake.params.files, features.recipe, Options.of(settings))
    found = write_communities(folder, features, clustering, settings, strips, drawings)
print(f"{snakemake.output[0]}: {found}")
