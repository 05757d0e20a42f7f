"""Explaining a mistyped target, where Snakemake would only say that no rule makes it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any


def unclaimed(rules: Iterable[Any]) -> str:
    """A pattern for the folders under results/ that no rule makes, or that lack that prefix."""
    outputs = [output for rule in rules for output in rule.output if output.count("/") == 1]
    claimed = [re.sub(r"\(\?P<\w+>", "(?:", output.regex().pattern) for output in outputs]
    mistyped = "".join(f"(?!{pattern})" for pattern in claimed) + "results/[^/.]+"
    return "|".join([mistyped, *(pattern.removeprefix("results/") for pattern in claimed)])


def explain_targets(target: str, rules: Iterable[Any], config: Mapping[str, Any]) -> str:
    """Lists the rules' docstrings that describe a result, and the names in the config."""
    forms = [rule.docstring for rule in rules if (rule.docstring or "").startswith("results/")]
    kinds = ("models", "ensembles", "networks", "improvements", "tables", "assignments")
    names = [f"{kind}: {', '.join(config[kind])}" for kind in kinds if config.get(kind)]
    return "\n  ".join([f"there is no target {target}. The targets are:", *forms]) + "\n  ".join(
        ["\nThe config lists these names:", *names]
    )
