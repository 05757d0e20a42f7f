"""Say exactly whether a multiplex network diffuses faster than its best layer, and why."""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fluxplex.errors import InputError
from fluxplex.multiplex.options import ASKING, QUESTION, recorded
from fluxplex.multiplex.readers.options import READING
from fluxplex.report.wording import shown, some

if TYPE_CHECKING:
    from fluxplex.learn.predictor import Predictor
    from fluxplex.multiplex.analysis import Analysis

_PICTURES = (".png", ".pdf", ".svg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="print one JSON object in place of the report")
    add("--out", type=Path, metavar="DIR", help="save the report, its picture and its tables")
    add("--plot", type=Path, metavar="FILE", help=f"draw the result ({', '.join(_PICTURES)})")
    add("--sweep", metavar="W,W", help="also solve these couplings, as in 0.1,1,10")
    add("--model", metavar="FOLDER", help="also ask a trained model, such as results/gnn_n50")
    add("--model-code", metavar="FILE", help="that model's architecture, if it is your own")

    add = parser.add_argument_group("is it chance?").add_argument
    add(
        "--null-draws", type=int, metavar="N", help="compare with N random multiplexes, such as 999"
    )
    add(
        "--null-model",
        choices=("degrees", "labels"),
        default="degrees",
        help="rewire each layer and keep its degrees (default), or shuffle its nodes",
    )
    add("--seed", type=int, default=0, help="of those draws (default: %(default)s)")
    add_question_arguments(parser)
    add_reading_arguments(parser)


def add_question_arguments(parser: argparse.ArgumentParser) -> None:
    """The options named in `QUESTION`."""
    add = parser.add_argument_group("how the layers are joined").add_argument
    add("--coupling", type=float, metavar="W", help="weight between layers (default: very strong)")
    add(
        "--topology",
        choices=("all", "chain", "ring"),
        default="all",
        help="link every two copies of a node (default), or each to the next, as for time slices",
    )
    add(
        "--copies",
        choices=("all", "present"),
        default="all",
        help="put a node in all layers (default), or only in those where it has an edge",
    )
    add("--rates", metavar="A=2,B=0.5", help="speed layers up or slow them down")


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """The files, and the options that `reading_of` gathers."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="an edge table, an adjacency matrix or a graph file (GraphML, GEXF, Pajek, .mpx and "
        "more) with all layers, or one file a layer",
    )
    group = parser.add_argument_group("reading")
    add = group.add_argument
    add("--columns", metavar="ROLES", help="what each column holds, as in layer,source,target")
    add("--layer-column", metavar="NAME", help="the column or edge attribute that holds the layer")
    add("--layers", action="append", metavar="A,B", help="keep these layers only, in this order")
    add(
        "--nodes",
        choices=("all", "largest", "core"),
        default="all",
        help="keep all nodes (default), the largest component, or those connected in every layer",
    )
    add("--unweighted", action="store_true", help="give every edge the weight 1")
    add("--encoding", metavar="NAME", help="of text files, such as cp1250 (default: found out)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--directed", action="store_true", help="read a plain edge list as arcs, source to target")
    add("--undirected", action="store_true", help="ignore any direction that the files declare")


def reading_of(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `read_multiplex`."""
    return {name: getattr(args, name) for name in READING}


def run(args: argparse.Namespace) -> None:
    from fluxplex.multiplex.analysis import analyze
    from fluxplex.multiplex.readers.companions import input_files
    from fluxplex.multiplex.readers.read import read_multiplex
    from fluxplex.store.folder import check_not_input, result_folder

    if args.plot and args.plot.suffix.lower() not in _PICTURES:
        raise InputError(f"{args.plot}: --plot needs a name ending in {', '.join(_PICTURES)}")
    if args.plot:
        check_not_input(args.plot, input_files(args.files, args.encoding))
    asked = {name: getattr(args, name) for name in (*QUESTION, *ASKING)}
    settings = recorded({"files": args.files, **reading_of(args), **asked})
    with ExitStack() as stack:
        folder = None
        if args.out:
            from fluxplex.multiplex.output.results import FILES

            inputs = input_files(args.files, args.encoding)
            folder = stack.enter_context(
                result_folder(args.out, "network", settings, inputs, FILES)
            )
        multiplex = read_multiplex(args.files, **reading_of(args))
        if model := _load_model(args.model, args.model_code):
            model.check(len(multiplex.nodes), len(multiplex.layers))
        analysis = analyze(multiplex, **asked)
        text = _printout(args, analysis, settings, model)
        if folder or args.plot:
            _draw(args, analysis, settings, folder, stack)
    print(text)


def _printout(
    args: argparse.Namespace,
    analysis: "Analysis",
    settings: dict[str, Any],
    model: "Predictor | None",
) -> str:
    from fluxplex.multiplex.opinion import differences, model_input, training
    from fluxplex.multiplex.output.record import stamped
    from fluxplex.multiplex.output.report import as_text

    if not model:
        return json.dumps(stamped(analysis, settings), indent=2) if args.json else as_text(analysis)
    probability = float(model.probability(model_input(model.settings, analysis.multiplex))[0])
    unlike = list(differences(model.settings, analysis))
    if args.json:
        opinion = {
            "path": args.model,
            "probability": probability,
            "ignores_weights": analysis.multiplex.is_weighted,
            "trained_on": training(model.settings),
            "differences": unlike,
        }
        return json.dumps(stamped(analysis, settings) | {"model": opinion}, indent=2)
    lines = [
        f"The model {args.model} gives super-diffusion a probability of {probability:.3f}; "
        f"the exact verdict is {analysis.verdict}.",
        f"  It learned from {training(model.settings)}.",
        *(f"  {line}" for line in unlike),
    ]
    return "\n".join([as_text(analysis), "", *map(shown, lines)])


def _draw(
    args: argparse.Namespace,
    analysis: "Analysis",
    settings: dict[str, Any],
    folder: Path | None,
    stack: ExitStack,
) -> None:
    from fluxplex.multiplex.output.figure import plot_analysis
    from fluxplex.multiplex.traces import trace
    from fluxplex.store.atomic import staged

    traces = trace(analysis)
    if folder:
        from fluxplex.multiplex.output.results import write_analysis

        title = some([Path(file).name for file in args.files], 3)
        write_analysis(folder, title, analysis, traces, settings)
    if args.plot:
        plot_analysis(analysis, traces, stack.enter_context(staged(args.plot)), with_null=True)


def _load_model(path: str | None, code: str | None) -> "Predictor | None":
    if not path:
        return None
    from fluxplex.learn.predictor import load_model

    return load_model(path, code=code)
