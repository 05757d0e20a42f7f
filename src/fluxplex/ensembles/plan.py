"""From a data set's name and the config to its bins, shards and size, before any job starts."""

import math
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fluxplex.errors import InputError

MAX_NODES = 5_000
MAX_LAYERS = 32
MAX_SAMPLES = 50_000_000
MAX_BYTES = 10**12

_SMALLER = "Ask for fewer nodes, or widen `step` or lower `per_bin` in the config's `grids`."
_NAME = re.compile(r"n(\d+)(?:_l(\d+))?(?:_([a-z][a-z0-9]*))?")

# Each generator's fixed parameters, and the largest value of its swept one.
_GENERATORS: dict[str, tuple[set[str], float]] = {
    "erdos_renyi": (set(), 1),
    "barabasi_albert": (set(), math.inf),
    "watts_strogatz": ({"neighbours"}, 1),
    "stochastic_block": ({"blocks", "within"}, 1),
    "geometric": (set(), math.inf),
}


@dataclass(frozen=True)
class Split:
    """The training or test half of a data set such as `n50`, `n50_l3` or `n50_ba`."""

    settings: dict[str, Any]  # everything that decides the samples, and nothing else
    shard_bytes: float

    @classmethod
    def of(cls, config: Mapping[str, Any], name: str, split: str) -> "Split":
        """Raises InputError if the data set cannot be made or would not fit."""
        n_nodes, n_layers, ensemble = parse_name(name)
        rows = [
            row
            for row in config["grids"]
            if row.get("nodes", 2) <= n_nodes and row.get("layers", 2) <= n_layers
        ]
        if n_nodes < 3 or not 2 <= n_layers <= MAX_LAYERS:
            raise InputError(f"{name}: a data set has 3 or more nodes and 2 to {MAX_LAYERS} layers")
        if not rows:
            raise InputError(f"{name}: no row of the config's `grids` applies to this size")
        generators = config["ensembles"][ensemble]
        for generator in generators:
            _check_generator(generator, f"ensembles.{ensemble}")
        settings = {
            "n_nodes": n_nodes,
            "generators": [generators[layer % len(generators)] for layer in range(n_layers)],
            "split": split,
            "bins_per_axis": round(1 / rows[-1][split]["step"]),
            "per_bin": rows[-1][split]["per_bin"],
            "seed": config["seed"],
        }
        planned = cls(settings, config["shard_mb"] * 1e6)
        planned._check_size(name)
        return planned

    @property
    def n_bins(self) -> int:
        return self.settings["bins_per_axis"] ** len(self.settings["generators"])

    @property
    def n_samples(self) -> int:
        return self.n_bins * self.settings["per_bin"]

    @property
    def sample_bytes(self) -> int:
        """Of one multiplex, stored as a bit a pair of nodes."""
        return len(self.settings["generators"]) * -(-math.comb(self.settings["n_nodes"], 2) // 8)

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


def parse_name(name: str) -> tuple[int, int, str]:
    """The nodes, layers and ensemble that a data set's name stands for.

    >>> parse_name("n50_l3")
    (50, 3, 'er')
    """
    match = _NAME.fullmatch(name)
    if not match:
        raise InputError(f"{name!r} names no data set; write n50, n50_l3 or n50_ba")
    return int(match[1]), int(match[2] or 2), match[3] or "er"


def _check_generator(generator: Mapping[str, Any], place: str) -> None:
    fixed, largest = _GENERATORS[generator["generator"]]
    if set(generator) != {"generator", "sweep", *fixed}:
        keys = ", ".join(["sweep", *sorted(fixed)])
        raise InputError(f"{place}: {generator['generator']} takes exactly these keys: {keys}")
    low, high = generator["sweep"]
    if not low < high <= largest or math.isinf(high):
        raise InputError(f"{place}: `sweep` must rise, and stay within 0 and {largest}")
