"""Say exactly whether a multiplex network diffuses faster than its best layer."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fluxplex.errors import InputError

if TYPE_CHECKING:
    from fluxplex.multiplex.network import Multiplex

_READING = ("columns", "layer_column", "layers", "nodes", "unweighted")
_PICTURES = (".png", ".pdf", ".svg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="an edge table, CoMuNe .edges, multinet .mpx, muxViz config, GraphML, GML or Pajek "
        "file with all layers, or one file a layer",
    )
    add("--coupling", type=float, metavar="W", help="weight between layers (default: very strong)")
    add("--json", action="store_true", help="print one JSON object in place of the report")
    add("--plot", type=Path, metavar="FILE", help=f"draw the result ({', '.join(_PICTURES)})")
    add("--model", metavar="FOLDER", help="also ask a trained model, such as results/gnn_n50")

    add = parser.add_argument_group("reading").add_argument
    add("--columns", metavar="ROLES", help="what each column holds, as in layer,source,target")
    add("--layer-column", metavar="NAME", help="the column or edge attribute that holds the layer")
    add("--layers", action="append", metavar="A,B", help="keep these layers only")
    add(
        "--nodes",
        choices=("all", "largest", "core"),
        default="all",
        help="keep all nodes (default), the largest component, or those connected in every layer",
    )
    add("--unweighted", action="store_true", help="give every edge the weight 1")


def run(args: argparse.Namespace) -> None:
    from fluxplex.multiplex.analysis import analyze
    from fluxplex.multiplex.output.report import as_text
    from fluxplex.multiplex.output.results import stamped
    from fluxplex.multiplex.readers.companions import input_files
    from fluxplex.multiplex.readers.read import read_multiplex
    from fluxplex.store.folder import check_not_input

    if args.plot and args.plot.suffix.lower() not in _PICTURES:
        raise InputError(f"{args.plot}: --plot needs a name ending in {', '.join(_PICTURES)}")
    if args.plot:
        check_not_input(args.plot, input_files(args.files))
    reading = {name: getattr(args, name) for name in _READING}
    multiplex = read_multiplex(args.files, **reading)
    opinion = _ask_model(args.model, multiplex) if args.model else None
    analysis = analyze(multiplex, args.coupling)
    if args.plot:
        from fluxplex.multiplex.output.figure import plot_analysis
        from fluxplex.store.atomic import staged

        with staged(args.plot) as draft:
            plot_analysis(analysis, draft)

    if args.json:
        record = stamped(analysis, {"files": args.files, **reading})
        print(json.dumps(record | ({"model": opinion} if opinion else {}), indent=2))
        return
    print(as_text(analysis))
    if opinion:
        print(f"\nThe model {args.model} gives super-diffusion a probability of", end=" ")
        print(f"{opinion['probability']:.3f}; the exact verdict is {analysis.verdict}.")
        if opinion["ignores_weights"]:
            print("The model sees no weights; --unweighted puts the same question to both.")


def _ask_model(path: str, multiplex: "Multiplex") -> dict[str, Any]:
    import numpy as np

    from fluxplex.learn.predictor import load_model

    model = load_model(path)
    model.check(len(multiplex.nodes), len(multiplex.layers))
    adjacency = np.stack([layer.astype(bool).toarray() for layer in multiplex.layers.values()])
    probability = float(model.probability(adjacency[None])[0])
    return {"path": path, "probability": probability, "ignores_weights": multiplex.is_weighted}
