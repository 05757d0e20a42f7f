"""From a data set's name and the config to its bins, shards and size, before any job starts."""

import math
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from fluxplex.ensembles.definition import count_axes, define
from fluxplex.ensembles.grid import count_bins, grids_of
from fluxplex.ensembles.own_code import is_own
from fluxplex.errors import InputError

MAX_NODES = 5_000
MAX_LAYERS = 32
MAX_SAMPLES = 50_000_000
MAX_BYTES = 10**12

_SMALLER = "Ask for fewer nodes, or widen `step` or lower `per_bin` in the config's `grids`."
COUPLING = r"_w(?:inf|\d+(?:\.\d+)?(?:e-?\d+)?)"
_NAME = re.compile(rf"n(\d+)(?:_l(\d+))?(?:(?!{COUPLING}$)_([a-z][a-z0-9]*))?({COUPLING})?")


class DataName(NamedTuple):
    n_nodes: int
    n_layers: int
    ensemble: str
    coupling: float | None
    samples: str  # the name without the coupling, which labels samples but does not change them


@dataclass(frozen=True)
class Split:
    """The training or test half of a data set such as `n50`, `n50_l3`, `n50_ba` or `n50_w2`."""

    settings: dict[str, Any]  # everything that decides the samples, and nothing else
    coupling: float
    shard_bytes: float

    @classmethod
    def of(cls, config: Mapping[str, Any], name: str, split: str) -> "Split":
        """Raises InputError if the data set cannot be made or would not fit."""
        n_nodes, n_layers, ensemble, coupling, _ = parse_name(name)
        if n_nodes < 3 or not 2 <= n_layers <= MAX_LAYERS:
            raise InputError(f"{name}: a data set has 3 or more nodes and 2 to {MAX_LAYERS} layers")
        definition = define(config["ensembles"], ensemble, n_layers)
        if coupling == 0 or (coupling and "coupling" in definition.get("shared", ())):
            raise InputError(
                f"{name}: `_w` takes a coupling above 0, for an ensemble that sweeps none"
            )
        default = definition.pop("coupling", config["coupling"])
        n_axes = count_axes(definition)
        rows = [
            row[split]
            for row in config["grids"]
            if row.get("nodes", 2) <= n_nodes and row.get("layers", 2) <= max(2, n_axes)
        ]
        if not rows:
            raise InputError(f"{name}: no row of the config's `grids` applies to this size")
        bins, per_bin = round(1 / rows[-1]["step"]), rows[-1]["per_bin"]
        # A curve has as many samples as a diagram, and so have the members of a mix together.
        per_bin = math.ceil(
            per_bin * (bins if n_axes == 1 else 1) / len(definition.get("mix", [name]))
        )
        sizes = {
            "n_nodes": n_nodes,
            "n_layers": n_layers,
            "bins_per_axis": bins,
            "per_bin": per_bin,
        }
        settings = sizes | definition | {"split": split, "seed": config["seed"]}
        planned = cls(settings, coupling or default, config["shard_mb"] * 1e6)
        planned._check_size(name)
        return planned

    @property
    def sweeps_coupling(self) -> bool:
        return "coupling" in self.settings.get("shared", ())

    @property
    def label_settings(self) -> dict[str, Any]:
        """Everything that decides the labels. Without a `coupling`, they are the limit's."""
        is_fixed = math.isfinite(self.coupling) and not self.sweeps_coupling
        return self.settings | ({"coupling": self.coupling} if is_fixed else {})

    @property
    def own_generators(self) -> list[str]:
        """Those that are the user's, as `FILE.py:FUNCTION`."""
        grids = grids_of(self.settings).values()
        return sorted(filter(is_own, {x["generator"] for grid in grids for x in grid.generators}))

    @cached_property
    def n_bins(self) -> int:
        return count_bins(self.settings)

    @property
    def n_samples(self) -> int:
        return self.n_bins * self.settings["per_bin"]

    @property
    def sample_bytes(self) -> int:
        """Of one multiplex, stored as a bit a pair of nodes, or with direction two."""
        triangles = self.settings["n_layers"] * (2 if self.settings.get("directed") else 1)
        return triangles * -(-math.comb(self.settings["n_nodes"], 2) // 8)

    @property
    def n_shards(self) -> int:
        return min(self.n_bins, math.ceil(self.n_samples * self.sample_bytes / self.shard_bytes))

    def shard_bins(self, shard: int) -> list[int]:
        """The first bin of a shard, and the first of the next."""
        return [self.n_bins * edge // self.n_shards for edge in (shard, shard + 1)]

    def bytes_of(self, shard: int) -> int:
        first, end = self.shard_bins(shard)
        return (end - first) * self.settings["per_bin"] * self.sample_bytes

    def _check_size(self, name: str) -> None:
        size = self.n_samples * self.sample_bytes
        if self.settings["n_nodes"] > MAX_NODES or self.n_samples > MAX_SAMPLES or size > MAX_BYTES:
            raise InputError(
                f"{name}: its {self.settings['split']} set would hold {self.n_samples:,} samples "
                f"of {self.settings['n_nodes']:,} nodes, {size / 1e9:,.1f} GB. The limits are "
                f"{MAX_NODES:,} nodes, {MAX_SAMPLES:,} samples and {MAX_BYTES / 1e9:,.0f} GB. "
                f"{_SMALLER}"
            )


def check_room(shard_bytes: Iterable[int]) -> None:
    """Refuse to start on shards that the disk under results/ cannot hold."""
    folder = next(filter(Path.exists, map(Path, ("results/data", "results", "."))))
    needed, free = sum(shard_bytes), shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"the samples need {needed / 1e9:,.3g} GB, but {folder.resolve()} has "
            f"{free / 1e9:,.3g} GB free. {_SMALLER}"
        )


def parse_name(name: str) -> DataName:
    """What a data set's name stands for.

    >>> tuple(parse_name("n50_l3")), tuple(parse_name("n50_ws_w0.5"))
    ((50, 3, 'er', None, 'n50_l3'), (50, 2, 'ws', 0.5, 'n50_ws'))
    """
    match = _NAME.fullmatch(name)
    if not match:
        raise InputError(f"{name!r} names no data set; write n50, n50_l3, n50_ba or n50_w2")
    nodes, layers, ensemble, suffix = match.groups("")
    coupling = float(suffix[2:]) if suffix else None
    return DataName(
        int(nodes), int(layers or 2), ensemble or "er", coupling, name.removesuffix(suffix)
    )
