"""The files that pass between the workflow's clustering rules. None holds pickled code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.records import flatten, rebuild
from fluxplex.store.formats import Format, read_json, reading, write_json

STAGE = Format("clustering stage", 2)


FEATURES = Format("features", 1)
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
            cells=np.asarray(np.load(Path(folder, "cells.npy"), mmap_mode="r")),
            carried=dict(zip(carried.column_names, carried.columns, strict=True)),
            **{name: index[name] for name in _DESCRIPTION},
        )


def write_stage(folder: Path, settings: Mapping[str, Any], *records: tuple | None) -> None:
    """A folder with a .npy file for each array in the records, and an index of them."""
    folder.mkdir()
    trees = []
    for record in records:
        tree, arrays = flatten(record) if record else (None, {})
        trees.append(tree)
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
    write_json(folder / "index.json", STAGE.stamp(settings) | {"content": trees})


def open_stage(folder: str | Path, *kinds: Any) -> list[Any]:
    """The records that `write_stage` stored, one of each kind. Arrays are read as they are used."""
    index = read_json(Path(folder, "index.json"))
    STAGE.check(index, folder)
    if index["format_version"] < STAGE.version:  # the workflow has rebuilt it by now
        raise InputError(f"{folder}: a stage of an earlier release; delete it and run again")
    with reading(folder):
        files = Path(folder).glob("*.npy")
        arrays = {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in files}
        return [rebuild(*pair, arrays) for pair in zip(kinds, index["content"], strict=True)]
