"""The stored form of sampled multiplexes (Arrow), their labels and predictions (Parquet)."""

import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from fluxplex.ensembles.grid import count_bins
from fluxplex.ensembles.samples import Samples
from fluxplex.errors import InputError
from fluxplex.store.formats import Format, reading

SHARD = Format("shard", 2)
LABELS = Format("labels", 2)
PREDICTIONS = Format("predictions", 2)
DIAGRAM = Format("diagram", 2)

Columns = dict[str, NDArray]


class Shard(NamedTuple):
    packed: NDArray[np.uint8]  # (samples, layers, bytes), mapped from the file
    bins: range
    settings: dict[str, Any]


def write_shard(path: Path, shard: Shard) -> None:
    stamp = SHARD.stamp(shard.settings) | {
        "bins": [shard.bins.start, shard.bins.stop],
        "crc32": zlib.crc32(shard.packed.data),
    }
    column = pa.FixedShapeTensorArray.from_numpy_ndarray(shard.packed)
    table = pa.table({"layers": column}, metadata={"fluxplex": json.dumps(stamp)})
    with path.open("wb") as file, pa.ipc.new_file(file, table.schema) as writer:
        writer.write(table)


def read_shard(path: str | Path) -> Shard:
    with reading(path, TypeError):
        batch = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
        stamp = json.loads(batch.schema.metadata[b"fluxplex"])
        settings = SHARD.check(stamp, path)
        packed = batch["layers"].to_numpy_ndarray()
        if zlib.crc32(packed.data) != stamp["crc32"]:
            raise ValueError("its checksum is wrong")
    return Shard(packed, range(*stamp["bins"]), settings)


def write_columns(path: Path, kind: Format, columns: Columns, settings: Mapping[str, Any]) -> None:
    """Write labels or predictions. A column (samples, k) is stored as `name_1` to `name_k`."""
    flat: Columns = {}
    for name, values in columns.items():
        numbered = (
            {f"{name}_{k}": part for k, part in enumerate(values.T, 1)} if values.ndim > 1 else {}
        )
        flat |= numbered or {name: values}
    table = pa.table(flat, metadata={"fluxplex": json.dumps(kind.stamp(settings))})
    with path.open("wb") as file:
        pq.write_table(table, file, write_page_checksum=True)


def read_columns(paths: Sequence[str | Path], kind: Format) -> tuple[Columns, dict[str, Any]]:
    """The rows of several files as `write_columns` was given them, and the last one's settings."""
    tables = []
    for path in paths:
        with (
            reading(path, TypeError),
            pq.ParquetFile(path, page_checksum_verification=True) as file,
        ):
            tables.append(file.read())
            settings = kind.check(json.loads(file.schema_arrow.metadata[b"fluxplex"]), path)
    table = pa.concat_tables(tables)
    columns: Columns = {}
    numbered: dict[str, list[NDArray]] = {}
    for name in table.column_names:
        stem, _, number = name.rpartition("_")
        if number.isdigit():
            numbered.setdefault(stem, []).append(table[name].to_numpy())
        else:
            columns[name] = table[name].to_numpy()
    return columns | {stem: np.stack(parts, axis=1) for stem, parts in numbered.items()}, settings


def read_labels(paths: Sequence[str | Path]) -> tuple[Columns, dict[str, Any]]:
    """The labels of a whole split, and its settings."""
    labels, settings = read_columns(paths, LABELS)
    if not np.array_equal(
        labels["bin"], np.arange(count_bins(settings)).repeat(settings["per_bin"])
    ):
        raise InputError(_incomplete(paths))
    return labels, settings


def open_samples(shards: Sequence[str | Path], labels: Columns) -> Samples:
    """A whole split, its multiplexes staying on disk until they are used."""
    chunks = _MappedShards([str(path) for path in shards])
    if sum(map(len, chunks)) != len(labels["label"]):
        raise InputError(_incomplete(shards))
    gaps = np.column_stack([labels["layer_lambda2"], labels["lambda2"]])
    return Samples(chunks.n_nodes, chunks, gaps, labels["label"])


class _MappedShards(list[NDArray[np.uint8]]):
    """Goes to another training process as its paths, rather than as a copy of the data."""

    def __init__(self, paths: list[str]) -> None:
        shards = [read_shard(path) for path in paths]
        super().__init__(shard.packed for shard in shards)
        self.paths, self.n_nodes = paths, shards[0].settings["n_nodes"]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.paths,)


def _incomplete(paths: Sequence[str | Path]) -> str:
    return f"{Path(paths[0]).parent}: the files do not add up to one data set; delete the folder"
