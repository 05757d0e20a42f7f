"""A clustering's model, and its file: NumPy arrays and JSON in one zip, without pickle."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.assignment import Assigner
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.profiles import Profiles
from fluxplex.fluid.records import flatten, rebuild
from fluxplex.store.formats import Format, reading

MODEL = Format("clustering model", 1)
MODEL_FILE = "model.npz"
SETTINGS = ("clusters", "method", "kernel", "seed", "missing", "window")


class SavedModel(NamedTuple):
    """What outlasts a fit. It has no array with an entry for each row of the table."""

    assigner: Assigner
    recipe: dict[str, Any]  # makes the same features from new input
    settings: dict[str, Any]  # under their names in the config
    classes: list[Any] | None  # what the assigner's labels stand for, if some were known
    sizes: np.ndarray  # (k,) fitted rows
    profiles: np.ndarray  # (k, n)
    feature_weights: np.ndarray
    eigenvalues: np.ndarray

    @classmethod
    def of(
        cls,
        clustering: Clustering,
        assigner: Assigner,
        profiles: Profiles,
        recipe: dict[str, Any],
        settings: Mapping[str, Any],
        classes: list[Any] | None,
    ) -> "SavedModel":
        own = {name: settings[name] for name in SETTINGS if name in settings}
        found = profiles.sizes, profiles.means, clustering.feature_weights
        return cls(assigner, recipe, own, classes, *found, clustering.cut.eigenvalues)


def write_model(path: Path, model: SavedModel) -> None:
    tree, arrays = flatten(model)
    index = json.dumps(MODEL.stamp({}) | {"content": tree}).encode()
    with path.open("wb") as file:
        np.savez(file, index=np.frombuffer(index, np.uint8), **arrays)  # type: ignore[arg-type]


def model_file(path: str | Path) -> Path:
    """The file itself, or the one in a result's folder."""
    return Path(path, MODEL_FILE) if Path(path).is_dir() else Path(path)


def read_model(path: str | Path) -> SavedModel:
    """From a model's file, or the folder of a clustering."""
    if not (file := model_file(path)).exists() and Path(path).is_dir():
        raise InputError(f"{path}: holds no {MODEL_FILE}; `fluxplex cluster` writes one")
    with reading(file, zipfile.BadZipFile, TypeError), file.open("rb") as stream:
        is_zip = stream.read(2) == b"PK"
        stream.seek(0)
        arrays = np.load(stream, allow_pickle=False) if is_zip else {}
        MODEL.check(index := json.loads(bytes(arrays.get("index", b"{}"))), file)
        return rebuild(SavedModel, index["content"], arrays)
