"""How features were made from the input, so that new input can give the same ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.inputs.windows import STATISTICS
from fluxplex.store.formats import Format

RECIPE = Format("recipe", 1)


@dataclass
class Column:
    """An input column or band that is clustered.

    Attributes:
        codes: The no-data codes that were found in it.
        span: Its lowest and highest reading, from which a code in new rows lies apart.
        unit: What stood beside each of its numbers, such as ``kg``.
        levels: Those of a category, and None for a measurement.
    """

    name: str
    codes: list[float] = field(default_factory=list)
    span: list[float] | None = None
    unit: str = ""
    levels: list[str] | None = None

    @property
    def width(self) -> int:
        """How many features it gives. Of two levels, the first would only mirror the second."""
        return 1 if not self.levels or len(self.levels) == 2 else len(self.levels)


@dataclass
class Recipe:
    """The columns of each modality, and the options that shaped the features.

    Attributes:
        names: Of the features that come out.
        is_named: Whether the input named its columns. If not, they are matched by position.
        inputs: The columns or bands that it had, used or not, in their order.
    """

    parts: list[list[Column]]
    names: list[str]
    modalities: list[str]
    is_named: bool
    inputs: list[str]
    missing: list[str]
    join_on: str | None = None
    window: int | None = None

    @property
    def columns(self) -> list[Column]:
        return [column for part in self.parts for column in part]

    def stamped(self, features: Features) -> Features:
        """New features, under the names, modalities and categories of the first ones."""
        modality, category, count = [], [], 0
        for number, part in enumerate(self.parts):
            for column in part:
                width = column.width * (len(STATISTICS) if self.window and not column.levels else 1)
                modality += [number] * width
                category += [count if column.levels and not self.window else -1] * width
                count += bool(column.levels)
        return replace(
            features,
            names=self.names,
            modality=np.array(modality),
            modalities=self.modalities,
            category=np.array(category),
            recipe=self.as_json(),
        )

    def as_json(self) -> dict[str, Any]:
        parts = [[{k: v for k, v in vars(x).items() if v} for x in part] for part in self.parts]
        return RECIPE.stamp(vars(self) | {"parts": parts})

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        """From what `as_json` gave."""
        fields = dict(RECIPE.check(stored, "the model"))
        fields["parts"] = [[Column(**column) for column in part] for part in fields["parts"]]
        return cls(**fields)
