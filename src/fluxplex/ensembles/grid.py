"""The bins of a phase diagram, and the samples that each holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Grid:
    """An axis a layer, each cutting its generator's swept range into equal bins.

    Bins are numbered in C order, and samples bin by bin.
    """

    n_nodes: int
    generators: list[dict[str, Any]]
    bins_per_axis: int
    per_bin: int

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Grid":
        return cls(*(settings[name] for name in cls.__dataclass_fields__))

    @property
    def n_layers(self) -> int:
        return len(self.generators)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.bins_per_axis,) * self.n_layers

    @property
    def n_samples(self) -> int:
        return self.bins_per_axis**self.n_layers * self.per_bin

    def centres(self, bins: ArrayLike) -> NDArray[np.float64]:
        """(bins, layers): each layer's parameter at the centre of each bin."""
        low, high = np.array([generator["sweep"] for generator in self.generators], float).T
        index = np.stack(np.unravel_index(np.asarray(bins), self.shape), axis=-1)
        return low + (index + 0.5) * (high - low) / self.bins_per_axis

    def diagram(self, bins: ArrayLike, positive: ArrayLike) -> NDArray[np.float64]:
        """The share of positive samples in each bin, in the grid's shape."""
        size, index = self.bins_per_axis**self.n_layers, np.asarray(bins)
        positives = np.bincount(index, np.asarray(positive, float), size)
        return (positives / np.bincount(index, minlength=size)).reshape(self.shape)
