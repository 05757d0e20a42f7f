"""Checking the workflow's config against the schemas that lie beside the rules."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from fluxplex.errors import InputError
from fluxplex.workflow.location import workflow_folder


def check_config(config: dict[str, Any], schema_files: Iterable[Path]) -> None:
    """Refuse unknown keys and bad values, naming each and what is allowed in its place.

    Numbers and booleans that arrive as text are converted in place: YAML reads `1e-3` as text,
    and so does Snakemake every nested value of `--config`.
    """
    schema: dict[str, Any] = {"additionalProperties": False, "properties": {}, "$defs": {}}
    for file in schema_files:
        part = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        schema["properties"] |= part["properties"]
        schema["$defs"] |= part.get("$defs", {})
    validator = Draft202012Validator(schema)
    for error in list(validator.iter_errors(config)):
        if error.validator in ("type", "anyOf", "oneOf") and isinstance(error.instance, str):
            *parents, key = error.absolute_path
            with suppress(ValueError):
                reduce(getitem, parents, config)[key] = json.loads(error.instance.lower())
    if problems := [_explain(error) for error in validator.iter_errors(config)]:
        raise InputError("the config is not valid:\n  " + "\n  ".join(sorted(problems)))


def mlflow_settings() -> dict[str, str]:
    """The `mlflow` section of the working folder's config.yaml, if it has one."""
    file = Path("config.yaml")
    try:
        config = yaml.safe_load(file.read_bytes()) if file.exists() else None
    except yaml.YAMLError as error:
        raise InputError(f"{file}: {error}") from None
    section = {"mlflow": (config or {}).get("mlflow", {})}
    check_config(section, [workflow_folder() / "rules/config.schema.yaml"])
    return section["mlflow"]


def _explain(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path)) or "top level"
    if error.validator == "additionalProperties":
        allowed = error.schema["properties"]
        unknown = ", ".join(repr(key) for key in error.instance if key not in allowed)
        return f"{place}: unknown key {unknown}; the keys allowed are {', '.join(allowed)}"
    hint = error.schema.get("description") if isinstance(error.schema, dict) else None
    return f"{place}: {error.message}" + (f" ({hint})" if hint else "")
