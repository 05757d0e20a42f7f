"""The files that pass between the workflow's clustering rules. None holds pickled code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet
from scipy import sparse

from fluxplex.fluid.flow import Flow
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.paper import FeatureGraph
from fluxplex.fluid.permeability import Check, Permeability
from fluxplex.fluid.selection import Selection
from fluxplex.store.formats import Format, read_json, reading, write_json

FEATURES = Format("features", 1)
STAGE = Format("clustering stage", 1)
_RECORDS = {kind.__name__: kind for kind in (Selection, FeatureGraph, Permeability, Check, Flow)}
_DESCRIPTION = ("source", "names", "label", "notes", "image_shape")


def write_features(folder: Path, features: Features, settings: Mapping[str, Any]) -> None:
    folder.mkdir()
    np.save(folder / "cells.npy", features.cells)
    parquet.write_table(pa.table(features.carried), folder / "carried.parquet")
    description = {name: getattr(features, name) for name in _DESCRIPTION}
    write_json(folder / "index.json", FEATURES.stamp(settings) | description)


def open_features(folder: str | Path) -> Features:
    index = read_json(Path(folder, "index.json"))
    FEATURES.check(index, folder)
    with reading(folder):
        carried = parquet.read_table(Path(folder, "carried.parquet"))
        return Features(
            cells=_mapped(Path(folder, "cells.npy")),
            carried=dict(zip(carried.column_names, carried.columns, strict=True)),
            **{name: index[name] for name in _DESCRIPTION},
        )


def write_stage(folder: Path, record: tuple, settings: Mapping[str, Any]) -> None:
    """A folder with a .npy or .npz file for each array in the record, and an index of them."""

    def stored(value: Any, name: str) -> Any:
        if isinstance(value, np.ndarray):
            np.save(folder / f"{name}.npy", value)
            return {"array": f"{name}.npy"}
        if sparse.issparse(value):
            sparse.save_npz(folder / f"{name}.npz", value, compressed=False)
            return {"sparse": f"{name}.npz"}
        if isinstance(value, list):
            return [stored(item, f"{name}{place}") for place, item in enumerate(value)]
        if isinstance(value, tuple):
            fields = {key: stored(getattr(value, key), f"{name}.{key}") for key in value._fields}  # type: ignore[attr-defined]
            return {"record": type(value).__name__, "fields": fields}
        return value

    folder.mkdir()
    content = stored(record, type(record).__name__.lower())
    write_json(folder / "index.json", STAGE.stamp(settings) | {"content": content})


def open_stage(folder: str | Path) -> Any:
    """The record that `write_stage` stored. Its arrays are read only as they are used."""

    def loaded(entry: Any) -> Any:
        match entry:
            case {"array": name}:
                return _mapped(Path(folder, name))
            case {"sparse": name}:
                return sparse.load_npz(Path(folder, name))
            case {"record": kind, "fields": fields}:
                return _RECORDS[kind](**{key: loaded(value) for key, value in fields.items()})
            case list():
                return [loaded(item) for item in entry]
        return entry

    index = read_json(Path(folder, "index.json"))
    STAGE.check(index, folder)
    with reading(folder):
        return loaded(index["content"])


def _mapped(path: Path) -> np.ndarray:
    return np.asarray(np.load(path, mmap_mode="r"))
