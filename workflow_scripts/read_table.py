"""Part the listed files into features and the columns that are carried along."""

from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.read import read_features
from fluxplex.fluid.inputs.stored import write_features
from fluxplex.workflow.job import job

settings = snakemake.params.settings
files = settings.get("files") or settings.get("file") or list(snakemake.input)

with job(snakemake) as folder:
    write_features(folder, read_features(files, Options.of(settings)), settings)
