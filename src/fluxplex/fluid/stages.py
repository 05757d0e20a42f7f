"""The files that pass between the workflow's clustering rules. None holds pickled code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.records import flatten, rebuild
from fluxplex.store.formats import Format, read_json, reading, write_json

STAGE = Format("clustering stage", 2)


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
