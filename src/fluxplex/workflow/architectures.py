"""What the Snakefile can know of an architecture without importing torch."""

import ast
from collections.abc import Mapping
from typing import Any

from fluxplex.ensembles.plan import parse_name
from fluxplex.errors import InputError
from fluxplex.learn.architectures import architecture_file


def check_model(name: str, recipe: Mapping[str, Any]) -> None:
    """Refuse an entry of the config's `models` with options that its architecture lacks."""
    constructor = _member(recipe["architecture"], "__init__")
    allowed = [argument.arg for argument in constructor.args.args[3:] + constructor.args.kwonlyargs]
    if unknown := set(recipe.get("options", {})) - set(allowed):
        raise InputError(
            f"models.{name}.options: unknown key {', '.join(map(repr, sorted(unknown)))}; "
            f"the keys allowed are {', '.join(allowed) or 'none'}"
        )


def check_sizes(name: str, recipe: Mapping[str, Any], trained_on: str, tested_on: str) -> None:
    """Refuse to test a model on a size other than its own, unless it declares `any_size`."""
    flag = _member(recipe["architecture"], "any_size")
    same_size = parse_name(trained_on)[:2] == parse_name(tested_on)[:2]
    if not same_size and not (flag and ast.literal_eval(flag.value)):
        raise InputError(
            f"{name} takes only the numbers of nodes and layers that it was trained on, so "
            f"{name}_{trained_on} cannot be tested on {tested_on}; ask for {name}_{tested_on}"
        )


def _member(architecture: str, name: str) -> Any:
    for node in ast.parse(architecture_file(architecture).read_bytes()).body:
        if isinstance(node, ast.ClassDef) and node.name == "Model":
            for member in node.body:
                if isinstance(member, ast.FunctionDef) and member.name == name:
                    return member
                if isinstance(member, ast.Assign) and ast.unparse(member.targets[0]) == name:
                    return member
            return None
    raise InputError(f"{architecture_file(architecture)} defines no class Model")
