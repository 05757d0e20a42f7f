"""What a result's run shows: its description, tags, parameters and metrics."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fluxplex.report.wording import shown
from fluxplex.store.formats import read_json
from fluxplex.store.report import read_finding

DESCRIPTION = "mlflow.note.content"
_SIZES = ("n_nodes", "n_layers")  # MLflow compares parameters as text, so these are metrics
_NO_METRICS = ("format_version", "settings", "step", "nodes")


def tags_of(folder: Path, stamp: Mapping[str, Any]) -> dict[str, str]:
    page = read_finding(folder)
    tags = {
        **page["tags"],
        "kind": stamp.get("kind"),
        "finding": page["finding"],
        DESCRIPTION: as_markdown(page["finding"]),
        "mlflow.source.type": "LOCAL",
        "mlflow.source.name": f"fluxplex {stamp.get('version', '')}".strip(),
        "mlflow.source.git.commit": stamp.get("commit"),
    }
    return {name: shown(value)[:4000] for name, value in tags.items() if value}


def as_markdown(text: str) -> str:
    """Users' names must make no link, image or tag in the description."""
    return re.sub(r"([\\`*\[\]!])", r"\\\1", text).replace("<", "&lt;")


def parameters_of(settings: Mapping[str, Any]) -> dict[str, str]:
    leaves = _flatten(settings)
    return {name: shown(str(x))[:6000] for name, x in leaves if not name.endswith(_SIZES)}


def metrics_of(folder: Path, settings: Mapping[str, Any]) -> dict[str, float]:
    """The numbers in metrics.json, with the sizes of the data that it was scored on."""
    file = folder / "metrics.json"
    found = read_json(file) if file.exists() else {}
    sizes = sizes_of(settings)
    if isinstance(found.get("layers"), list):  # of one network
        sizes = {"n_nodes": found["nodes"], "n_layers": len(found["layers"])}
    return numbers_in(found) | sizes


def sizes_of(settings: Mapping[str, Any]) -> dict[str, float]:
    data = settings.get("test_data") or settings.get("data") or settings
    sizes = {"n_layers": len(data["generators"])} if "generators" in data else {}
    return sizes | {name: data[name] for name in _SIZES if name in data}


def numbers_in(record: Mapping[str, Any]) -> dict[str, float]:
    """Under dotted names. ``x_interval`` becomes ``x_low`` and ``x_high``."""
    numbers = {}
    for name, value in _flatten({k: v for k, v in record.items() if k not in _NO_METRICS}):
        if isinstance(value, int | float):
            numbers[name] = float(value)
        elif isinstance(value, list) and name.endswith("_interval"):
            stem = name.removesuffix("_interval")
            numbers[f"{stem}_low"], numbers[f"{stem}_high"] = value
    return numbers


def differences(runs: list[Mapping[str, str]]) -> list[str]:
    """For each run's parameters, those that not all of the runs share.

    >>> differences([{"seed": "0", "rate": "1"}, {"seed": "0", "rate": "2", "l2": "3"}])
    ['l2=unset, rate=1', 'l2=3, rate=2']
    """
    names = sorted({name for run in runs for name in run})
    varied = [name for name in names if len({run.get(name) for run in runs}) > 1]
    return [", ".join(f"{x}={run.get(x, 'unset')}" for x in varied)[:4000] for run in runs]


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Leaves under dotted names, in the characters that MLflow allows."""
    for key, value in tree.items():
        name = prefix + "".join(c if c.isalnum() or c in "_- " else "_" for c in str(key))
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{name}.")
        else:
            yield name[:240], value
