"""Find the communities among the rows of a table, the stretches of a log or a scene's pixels."""

import argparse
import re
from functools import partial
from pathlib import Path

from fluxplex.fluid.inputs.options import NAMES, Options
from fluxplex.fluid.paper.kernels import KERNELS

_FITTING = ("clusters", "method", "kernel", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)
    add = parser.add_argument
    add("--clusters", type=_count, default="auto", metavar="K", help="a number (default: auto)")
    add(
        "--known", metavar="COLUMN", help="the classes of a few rows, to spread to all; or a raster"
    )
    repeated = partial(add, action="append", default=[], metavar="COLUMN")
    repeated("--ignore", help="leave out this column, or bands such as 1-3,220; may be repeated")
    repeated("--use", help="cluster on this column though it holds text or looks like an id")
    add("--categories", action="store_true", help="cluster on all text columns with few levels")
    add("--join-on", metavar="KEY", help="set several tables side by side, matched on this column")
    add("--window", type=int, metavar="ROWS", help="cluster stretches of a log, of so many rows")
    add("--method", choices=("robust", "paper"), default="robust", help="default: robust")
    add("--kernel", choices=KERNELS, default="gaussian", help="of the paper's feature selection")
    add("--seed", type=_seed, default=0, help="default: 0")


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    """Those of `assign` too."""
    add = parser.add_argument
    kinds = "tables (CSV, Parquet, xlsx, .npy), or a scene's rasters (GeoTIFF, ENVI, .mat, .npy)"
    add("files", nargs="+", metavar="FILE", help=kinds)
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add("--label", metavar="COLUMN", help="known classes, which only score the result; or a raster")
    gaps = "a number or word that marks gaps, or none for no such code; may be repeated"
    add("--missing", action="append", default=[], metavar="VALUE", help=gaps)
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # or -3.4e38 would pass for an option
    add("--encoding", metavar="NAME", help="of text files, such as cp1251 (default: guessed)")
    add("--bands", choices=("first", "last"), help="of a .npy or .mat cube (default: guessed)")


def run(args: argparse.Namespace) -> None:
    from fluxplex.fluid.inputs.files import files_read
    from fluxplex.fluid.output import FILES
    from fluxplex.fluid.output.drawing import drawing_aside
    from fluxplex.store.folder import result_folder

    settings = file_settings(args) | {name: getattr(args, name) for name in (*NAMES, *_FITTING)}
    inputs = files_read(args.files, options := Options.of(settings))
    with (
        result_folder(args.out, "clustering", settings, inputs, FILES) as draft,
        drawing_aside() as drawings,  # before the imports below, which its own then overlap
    ):
        from fluxplex.fluid.inputs.features import naming
        from fluxplex.fluid.inputs.read import read_blocks, read_features
        from fluxplex.fluid.methods import method_named
        from fluxplex.fluid.output.communities import known_classes, write_communities
        from fluxplex.fluid.output.findings import describe_input

        method = method_named(args.method, args.kernel)
        features = read_features(args.files, options)
        known_classes(features)  # if they cannot serve, say so before the work
        print(describe_input(features), flush=True)
        with naming(features):
            k = None if args.clusters == "auto" else args.clusters
            clustering = method.fit(features.cells, k, args.seed, features.columns())
        strips = read_blocks(args.files, features.recipe, options)
        found = write_communities(draft, features, clustering, settings, strips, drawings)
    print(f"\n{found}\n\nWrote {args.out}")


def file_settings(args: argparse.Namespace) -> dict[str, object]:
    """The files, as the config would list them."""
    return {"files": args.files} if len(args.files) > 1 else {"file": args.files[0]}


def _count(text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is neither auto nor a number from 1 up")
    return text if text == "auto" else int(text)


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 0 to 2^32 - 1")
    return int(text)
