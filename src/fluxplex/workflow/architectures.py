"""What the Snakefile can know of an architecture without importing torch."""

import ast
from collections.abc import Mapping
from typing import Any

from fluxplex.ensembles.own_code import defined_in
from fluxplex.ensembles.plan import Split
from fluxplex.errors import InputError
from fluxplex.learn.architectures import architecture_file


def check_data(config: Mapping[str, Any], name: str, trained_on: str, tested_on: str) -> None:
    """Refuse data that the model `name` cannot learn from, or cannot be tested on."""
    training, test = Split.of(config, trained_on, "train"), Split.of(config, tested_on, "test")
    for data, split in ((trained_on, training), (tested_on, test)):
        if split.sweeps_coupling:
            raise InputError(
                f"{data} sweeps the coupling, which no model sees; ask for results/phase_{data}, "
                "or fix the coupling"
            )
    refusal = f"so {name}_{trained_on} cannot be tested on {tested_on}; ask for {name}_{tested_on}"
    if test.settings.get("directed") and not training.settings.get("directed"):
        raise InputError(f"a model of undirected layers takes no directed ones, {refusal}")
    same_size = all(training.settings[x] == test.settings[x] for x in ("n_nodes", "n_layers"))
    if not same_size and not _takes_any_size(config["models"][name]["architecture"]):
        raise InputError(
            f"{name} takes only the numbers of nodes and layers that it was trained on, {refusal}"
        )


def _takes_any_size(architecture: str) -> bool:
    members = defined_in(architecture_file(architecture), "Model").body
    return any(ast.unparse(x) in ("any_size = True", "any_size: bool = True") for x in members)
