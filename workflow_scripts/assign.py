"""Put new rows, or a new scene, into the communities of a clustering."""

from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.read import read_blocks
from fluxplex.fluid.output.assigned import write_assignment
from fluxplex.fluid.output.drawing import drawing_aside
from fluxplex.fluid.saved import read_model
from fluxplex.workflow.job import result

settings, origin = snakemake.params.settings, snakemake.input.model[0]

with result(snakemake, "assignment", settings) as folder, drawing_aside() as drawings:
    model = read_model(origin)
    parts = read_blocks(snakemake.params.files, model.recipe, Options.of(settings))
    found = write_assignment(folder, model, str(origin), parts, drawings)
print(f"{snakemake.output[0]}: {found}")
