"""Features as a folder, which passes between the workflow's rules."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from fluxplex.fluid.inputs.features import Features, Scene
from fluxplex.store.formats import Format, read_json, reading, write_json

FEATURES = Format("features", 2)
_PLAIN = ("source", "names", "label", "notes", "known", "has_clock", "modalities", "are_bands")
_SCENE = ("shape", "transform", "crs", "lines", "is_sample")


def write_features(folder: Path, features: Features, settings: Mapping[str, Any]) -> None:
    folder.mkdir()
    np.save(folder / "cells.npy", features.cells)
    with (folder / "carried.parquet").open("wb") as file:  # its names may be undecodable
        columns = features.carried.values()
        parquet.write_table(pa.table({str(i): cells for i, cells in enumerate(columns)}), file)
    index = {name: getattr(features, name) for name in (*_PLAIN, "recipe")}
    index |= {name: getattr(features, name).tolist() for name in ("category", "modality")}
    index["carried"] = list(features.carried)
    if features.window_of is not None:
        np.save(folder / "window_of.npy", features.window_of)
    if features.scene:
        np.save(folder / "pixels.npy", features.scene.pixels)
        index["scene"] = {name: getattr(features.scene, name) for name in _SCENE}
    write_json(folder / "index.json", FEATURES.stamp(settings) | index)


def open_features(folder: str | Path) -> Features:
    """What `write_features` stored. The cells are read only as they are used."""
    folder = Path(folder)
    index = read_json(folder / "index.json")
    FEATURES.check(index, folder)
    with reading(folder):
        stream = pa.BufferOutputStream()  # Arrow's threads must hold no Python object
        stream.write((folder / "carried.parquet").read_bytes())
        carried = parquet.ParquetFile(stream.getvalue()).read()
        names, windows = index.get("carried", carried.column_names), folder / "window_of.npy"
        return Features(
            cells=np.asarray(np.load(folder / "cells.npy", mmap_mode="r")),
            carried=dict(zip(names, carried.columns, strict=True)),
            category=np.array(index.get("category", []), int),
            modality=np.array(index.get("modality", []), int),
            window_of=np.load(windows) if windows.exists() else None,
            scene=_scene(folder, index),
            **{name: index[name] for name in (*_PLAIN, "recipe") if name in index},
        )


def _scene(folder: Path, index: Mapping[str, Any]) -> Scene | None:
    if index.get("image_shape"):  # version 1, in which every pixel is a row
        height, width = index["image_shape"]
        return Scene((height, width), None, None, np.arange(height * width), (0, height))
    if "scene" not in index:
        return None
    fields: Any = {key: tuple(x) if isinstance(x, list) else x for key, x in index["scene"].items()}
    return Scene(pixels=np.load(folder / "pixels.npy"), **fields)
