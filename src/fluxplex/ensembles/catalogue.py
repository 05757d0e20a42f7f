"""The names in a config's `ensembles`: the generators and their parameters, with their ranges."""

import math
from typing import NamedTuple


class Parameter(NamedTuple):
    label: str  # on a figure's axis
    low: float = 0
    high: float = math.inf


# Each is a function of `generators.py`. The key `sweep` stands for its first parameter.
GENERATORS = {
    "erdos_renyi": {"p": Parameter("edge probability", high=1)},
    "barabasi_albert": {"m": Parameter("edges of a new node")},
    "watts_strogatz": {
        "rewiring": Parameter("rewiring probability", high=1),
        "neighbours": Parameter("neighbours on each side", low=1),
    },
    "stochastic_block": {
        "between": Parameter("p between blocks", high=1),
        "blocks": Parameter("blocks", low=1),
        "within": Parameter("p within blocks", high=1),
    },
    "geometric": {"radius": Parameter("radius")},
}

# These decide each pair of nodes by itself, so they can overlap and have direction.
PAIRWISE = ("erdos_renyi", "stochastic_block")

BETWEEN_LAYERS = {
    "overlap": Parameter("overlap", high=1),
    "degree_correlation": Parameter("degree correlation", low=-1, high=1),
    "coupling": Parameter("coupling w"),
}


def parameter_name(generator: str, key: str) -> str:
    """The name of the parameter that a layer's `key` sets."""
    return next(iter(GENERATORS[generator])) if key == "sweep" and generator in GENERATORS else key
