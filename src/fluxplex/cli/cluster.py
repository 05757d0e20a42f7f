"""Find the communities among the rows of a table, or the pixels of an image."""

import argparse
from functools import partial
from pathlib import Path

from fluxplex.fluid.paper.kernels import KERNELS

_SETTINGS = ("clusters", "label", "ignore", "use", "method", "kernel", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", metavar="TABLE", help="CSV, TSV, Parquet, xlsx, or a .npy table or image")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add("--clusters", type=_count, default="auto", metavar="K", help="a number (default: auto)")
    add("--label", metavar="COLUMN", help="known classes, which only score the result")
    repeated = partial(add, action="append", default=[], metavar="COLUMN")
    repeated("--ignore", help="carry this column along unused; may be repeated")
    repeated("--use", help="cluster on this column though it looks like an id")
    add("--method", choices=("robust", "paper"), default="robust", help="default: robust")
    add(
        "--kernel",
        choices=list(KERNELS),
        default="gaussian",
        help="of the paper's feature selection",
    )
    add("--seed", type=_seed, default=0, help="default: 0")


def run(args: argparse.Namespace) -> None:
    from fluxplex.fluid.inputs.features import naming, read_features
    from fluxplex.fluid.methods import method_named
    from fluxplex.fluid.output.communities import FILES, describe_input, write_communities
    from fluxplex.store.folder import result_folder

    settings = {"file": args.table} | {name: getattr(args, name) for name in _SETTINGS}
    method = method_named(args.method, args.kernel)
    with result_folder(args.out, "clustering", settings, [args.table], FILES) as draft:
        features = read_features(args.table, args.label, args.ignore, args.use)
        print(describe_input(features), flush=True)
        with naming(features):
            k = None if args.clusters == "auto" else args.clusters
            clustering = method.fit(features.cells, k, args.seed)
        found = write_communities(draft, features, clustering)
    print(f"{found}\nWrote {args.out}")


def _count(text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is neither auto nor a number from 1 up")
    return text if text == "auto" else int(text)


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 0 to 2^32 - 1")
    return int(text)
