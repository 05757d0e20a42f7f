"""The bins of a phase diagram, and the samples that each holds.

The Snakefile plans with this module, so only the methods that compute import NumPy.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Axis(NamedTuple):
    """A swept parameter: of one `layer`, or of all of them if that is None."""

    name: str
    layer: int | None
    low: float
    high: float
    log: bool

    def at(self, share: Any) -> Any:
        """The value at this share of the way from `low` to `high`."""
        if self.log:
            return self.low * (self.high / self.low) ** share
        return self.low + share * (self.high - self.low)

    @classmethod
    def of(cls, name: str, layer: int | None, value: object) -> "Axis | None":
        """`[low, high]` and `{log: [low, high]}` sweep a parameter. Any other value fixes it."""
        if isinstance(value, Mapping):
            return cls(name, layer, value["log"][0], value["log"][1], True)
        return cls(name, layer, value[0], value[1], False) if isinstance(value, list) else None


@dataclass(frozen=True)
class Grid:
    """An ensemble whose swept parameters are each cut into equal bins.

    Bins are numbered in C order from `first_bin`, and samples bin by bin.

    Attributes:
        generators: For each layer, its `generator` and its own parameters.
        shared: The parameters with one value for all layers, such as `overlap`.
    """

    n_nodes: int
    generators: list[dict[str, Any]]
    bins_per_axis: int
    per_bin: int
    shared: dict[str, Any] = field(default_factory=dict)
    directed: bool = False
    first_bin: int = 0

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Grid":
        return cls(
            **{name: settings[name] for name in cls.__dataclass_fields__ if name in settings}
        )

    @property
    def n_layers(self) -> int:
        return len(self.generators)

    @property
    def axes(self) -> list[Axis]:
        """Those of each layer in turn, then the shared ones, each lot in the order written."""
        owners = [*enumerate(self.generators), (None, self.shared)]
        found = (Axis.of(name, k, value) for k, own in owners for name, value in own.items())
        return [axis for axis in found if axis]

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.bins_per_axis,) * len(self.axes)

    @property
    def n_bins(self) -> int:
        return self.bins_per_axis ** len(self.axes)

    def holds(self, bins: "NDArray") -> "NDArray":
        return (bins >= self.first_bin) & (bins < self.first_bin + self.n_bins)

    def centres(self, bins: "ArrayLike") -> "NDArray":
        """(bins, axes): each swept parameter at the centre of each bin."""
        import numpy as np

        places = np.unravel_index(np.asarray(bins) - self.first_bin, self.shape)
        pairs = zip(self.axes, places, strict=True)
        return np.stack([axis.at((k + 0.5) / self.bins_per_axis) for axis, k in pairs], axis=-1)

    def parameters(self, bins: "ArrayLike", layer: int | None = None) -> dict[str, Any]:
        """The shared parameters and those of `layer`; a swept one has a value for each bin."""
        values = self.shared | ({} if layer is None else self.generators[layer])
        centres = zip(self.axes, self.centres(bins).T.copy(), strict=True)
        return values | {axis.name: x for axis, x in centres if axis.layer in (None, layer)}

    def diagram(self, bins: "NDArray", values: "ArrayLike") -> "NDArray":
        """The mean of the samples' `values` in each bin, in the grid's shape, without NaN."""
        import numpy as np

        values = np.asarray(values, float)
        own = self.holds(bins) & ~np.isnan(values)
        sums, counts = (
            np.bincount(bins[own] - self.first_bin, x, self.n_bins) for x in (values[own], None)
        )
        return (sums / np.where(counts, counts, np.nan)).reshape(self.shape)


def grids_of(settings: Mapping[str, Any]) -> dict[str, Grid]:
    """A data set's grids, one after another: those of its `mix` by name, or its own under ""."""
    grids: dict[str, Grid] = {}
    for name, member in settings.get("mix", {"": {}}).items():
        first = sum(grid.n_bins for grid in grids.values())
        grids[name] = Grid.of({**settings, **member, "first_bin": first})
    return grids


def count_bins(settings: Mapping[str, Any]) -> int:
    return sum(grid.n_bins for grid in grids_of(settings).values())
