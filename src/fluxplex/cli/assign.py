"""Put new rows, or a new scene, into the communities of an earlier `cluster`."""

import argparse

from fluxplex.cli.cluster import add_shared_arguments, file_settings
from fluxplex.fluid.inputs.options import Options

_READING = ("label", "missing", "encoding", "bands")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="RESULT", help="a clustering's folder, or its model.npz")
    add_shared_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from fluxplex.fluid.inputs.files import files_read
    from fluxplex.fluid.output import FILES
    from fluxplex.fluid.output.drawing import drawing_aside
    from fluxplex.store.folder import result_folder

    settings = file_settings(args) | {name: getattr(args, name) for name in ("model", *_READING)}
    inputs = [args.model, *files_read(args.files, options := Options.of(settings))]
    with (
        result_folder(args.out, "assignment", settings, inputs, FILES) as draft,
        drawing_aside() as drawings,  # before the imports below, which its own then overlap
    ):
        from fluxplex.fluid.inputs.read import read_blocks
        from fluxplex.fluid.output.assigned import write_assignment
        from fluxplex.fluid.saved import read_model

        model = read_model(args.model)
        parts = read_blocks(args.files, model.recipe, options)
        found = write_assignment(draft, model, args.model, parts, drawings)
    print(f"{found}\n\nWrote {args.out}")
