"""Find the links whose gain speeds a multiplex most, or whose loss slows it most."""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path

from fluxplex.cli.analyze import add_question_arguments, add_reading_arguments, reading_of
from fluxplex.multiplex.advice.options import CHANGING
from fluxplex.multiplex.options import QUESTION, recorded
from fluxplex.report.wording import some


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--add", type=int, metavar="K", help="the K new links that raise λ2 most")
    add("--remove", type=int, metavar="K", help="the K links whose loss lowers it most")
    add("--until-faster", action="store_true", help="few links that make it beat its best layer")
    add = parser.add_argument
    add("--in-layer", metavar="NAME", help="change this layer only")
    add("--weight", type=float, metavar="W", help="of each new link (default: 1)")
    add(
        "--candidates",
        metavar="FILE",
        help="choose from this table: source, target[, layer, weight]",
    )
    add("--json", action="store_true", help="print one JSON object in place of the report")
    add("--out", type=Path, metavar="DIR", help="save the links, the changed network and a picture")
    add_question_arguments(parser)
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from fluxplex.multiplex.advice.improvement import improve
    from fluxplex.multiplex.output.advice_report import advice_record, advice_sections
    from fluxplex.multiplex.readers.companions import input_files
    from fluxplex.multiplex.readers.read import read_multiplex
    from fluxplex.report.page import as_text
    from fluxplex.store.folder import result_folder

    asked = {name: getattr(args, name) for name in (*CHANGING, *QUESTION)}
    settings = recorded({"files": args.files, **reading_of(args), **asked})
    if args.out:
        from fluxplex.multiplex.output.advice_results import FILES, write_advice

        inputs = input_files([*args.files, *filter(None, [args.candidates])], args.encoding)
    with (
        result_folder(args.out, "improvement", settings, inputs, FILES)
        if args.out
        else nullcontext() as folder
    ):
        multiplex = read_multiplex(args.files, **reading_of(args))
        advice = improve(multiplex, encoding=args.encoding, **asked)
        if folder:
            write_advice(folder, some([Path(x).name for x in args.files], 3), advice, settings)
    if args.json:
        print(json.dumps(advice_record(advice, settings), indent=2))
    else:
        print(as_text(advice_sections(advice)))
