"""Reading the workflow's config, and checking it against the schemas that lie beside the rules."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError, validators

from fluxplex.errors import InputError
from fluxplex.workflow.location import workflow_folder
from fluxplex.workflow.tracking.address import adopt_address, without_credentials

# JSON Schema counts 2.0 as an integer, which Python's `range` does not.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, x: type(x) is int)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPES)


class _Loader(yaml.SafeLoader):
    """Plain YAML lets a second `tables:` silently replace the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if key.value in names[:place] and key.value != "<<":
                problem = f"{key.value!r} is given twice; put all its entries under one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_config(file: Path) -> dict[str, Any]:
    """The file's settings, if it exists. Snakemake would not say where a fault is, or what."""
    if not file.exists():
        return {}
    try:
        config = yaml.load(file.read_text(encoding="utf-8"), _Loader) or {}
    except (UnicodeError, yaml.reader.ReaderError):
        raise InputError(f"{file}: is not plain UTF-8 text; save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        mark: Any = error.problem_mark
        is_tab = "'\\t'" in str(error.problem)
        problem = "YAML takes spaces, not tabs" if is_tab else error.problem
        line = without_credentials(mark.buffer.split("\n")[mark.line].strip("\0"))
        raise InputError(f"{file}, line {mark.line + 1}: {problem}\n{line}") from None
    if not isinstance(config, dict):
        raise InputError(f"{file}: expected lines like `seed: 0`, with a space after the colon")
    return config


def check_config(config: dict[str, Any], schema_files: Iterable[Path]) -> None:
    """Refuse unknown keys and bad values, naming each and what is allowed in its place.

    Numbers and booleans that arrive as text are converted in place: YAML reads `1e-3` as text,
    and so does Snakemake every nested value of `--config`. Whole numbers become integers.
    """
    schema: dict[str, Any] = {"additionalProperties": False, "properties": {}, "$defs": {}}
    for file in schema_files:
        part = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        schema["properties"] |= part["properties"]
        schema["$defs"] |= part.get("$defs", {})
    validator = _Validator(schema)
    for error in list(validator.iter_errors(config)):
        is_scalar = isinstance(error.instance, str | float)
        if error.validator in ("type", "anyOf", "oneOf") and is_scalar:
            *parents, key = error.absolute_path
            with suppress(ValueError):
                value = json.loads(str(error.instance).lower())
                is_whole = isinstance(value, float) and value.is_integer()
                reduce(getitem, parents, config)[key] = int(value) if is_whole else value
    if problems := [_explain(error) for error in validator.iter_errors(config)]:
        raise InputError("the config is not valid:\n  " + "\n  ".join(sorted(problems)))


def mlflow_settings() -> dict[str, str]:
    """The `mlflow` section of the working folder's config.yaml, with its address adopted."""
    section = {"mlflow": read_config(Path("config.yaml")).get("mlflow", {})}
    check_config(section, [workflow_folder() / "rules/config.schema.yaml"])
    adopt_address(section["mlflow"])
    return section["mlflow"]


def _explain(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path)) or "top level"
    if _has_decimal_comma(error.instance):
        return f"{place}: write numbers with a decimal point, and no comma"
    if error.validator == "additionalProperties":
        allowed = error.schema["properties"]
        unknown = ", ".join(repr(key) for key in error.instance if key not in allowed)
        return f"{place}: unknown key {unknown}; the keys allowed are {', '.join(allowed)}"
    if place == "mlflow.tracking_uri":  # its value may hold a password
        return f"{place}: expected {error.schema['description']}"
    hint = error.schema.get("description") if isinstance(error.schema, dict) else None
    return f"{place}: {error.message}" + (f" ({hint})" if hint else "")


def _has_decimal_comma(value: object) -> bool:
    """Between braces, YAML reads `rate: 0,5` as `rate: 0` and a key 5 without a value."""
    if isinstance(value, dict):
        return any(str(key)[:1].isdigit() and item is None for key, item in value.items())
    return isinstance(value, str) and bool(re.fullmatch(r"\d+,\d+(e-?\d+)?", value))
