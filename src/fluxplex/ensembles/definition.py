"""From an entry of the config's `ensembles` to the settings that draw it, or to what is wrong."""

import math
from collections.abc import Mapping
from typing import Any

from fluxplex.ensembles.catalogue import (
    BETWEEN_LAYERS,
    GENERATORS,
    PAIRWISE,
    Parameter,
    parameter_name,
)
from fluxplex.ensembles.grid import Axis, Grid
from fluxplex.ensembles.own_code import defined_in, is_own, parameters_of
from fluxplex.errors import InputError


def define(ensembles: Mapping[str, Any], name: str, n_layers: int) -> dict[str, Any]:
    """The ensemble's `generators`, `shared` and `directed`, as `Grid` takes them, or its `mix`.

    A fixed `coupling` comes apart from them, since it changes no sample.
    """
    entry, place = ensembles[name], f"config: ensembles.{name}"
    entry = {"layers": entry} if isinstance(entry, list) else entry
    if "mix" in entry:
        return _mix(ensembles, entry, n_layers, place)
    if "layers" not in entry:
        raise InputError(f"{place}: needs `layers`, a list of generators, or `mix`")
    shared = {key: value for key, value in entry.items() if key not in ("layers", "directed")}
    known = set(BETWEEN_LAYERS)
    for layer in entry["layers"]:
        known |= _check_layer(layer, shared, entry.get("directed", False), place)
    if unknown := [key for key in shared if key not in known]:
        allowed = ", ".join(["layers", "directed", *sorted(known)])
        raise InputError(f"{place}: unknown key {unknown[0]!r}; the keys allowed are {allowed}")
    for key in BETWEEN_LAYERS.keys() & shared:
        _check_value(key, shared[key], BETWEEN_LAYERS[key], place)
    if {"overlap", "degree_correlation"} <= set(shared):
        raise InputError(f"{place}: degree_correlation renumbers the nodes, which undoes overlap")
    # Without this key a layer is one of the first release's, which igraph drew.
    layers = [{"compiled": True} | x if _was_igraph(x) else x for x in entry["layers"]]
    found = {
        "generators": [layers[k % len(layers)] for k in range(n_layers)],
        "directed": entry.get("directed"),
        "coupling": None
        if Axis.of("", None, shared.get("coupling"))
        else shared.pop("coupling", None),
        "shared": shared,
    }
    found = {key: value for key, value in found.items() if value}
    if not count_axes(found):
        raise InputError(f"{place}: sweeps nothing; give a parameter a range, such as [0, 1]")
    return found


def count_axes(definition: Mapping[str, Any]) -> int:
    member = next(iter(definition.get("mix", {"": definition}).values()))
    return len(Grid(0, member["generators"], 0, 0, member.get("shared", {})).axes)


def _was_igraph(layer: Mapping[str, Any]) -> bool:
    return layer["generator"] in GENERATORS and layer["generator"] != "erdos_renyi"


def _mix(
    ensembles: Mapping[str, Any], entry: Mapping[str, Any], n_layers: int, place: str
) -> dict[str, Any]:
    if len(entry) > 1:
        raise InputError(f"{place}: an ensemble with `mix` takes no other key")
    plain = [name for name, other in ensembles.items() if "mix" not in other]
    if unknown := [name for name in entry["mix"] if name not in plain]:
        raise InputError(f"{place}: cannot mix {unknown[0]!r}; there are {', '.join(plain)}")
    members = {name: define(ensembles, name, n_layers) for name in entry["mix"]}
    for name, member in members.items():
        if member.get("directed") or "coupling" in {*member, *member.get("shared", ())}:
            raise InputError(
                f"{place}: cannot mix {name}, which is directed or has its own coupling"
            )
    counts = {name: count_axes(member) for name, member in members.items()}
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{name} {count}" for name, count in counts.items())
        raise InputError(
            f"{place}: its members must sweep as many parameters each, but in {n_layers} layers "
            f"they sweep: {listed}"
        )
    return {"mix": members}


def _check_layer(
    layer: Mapping[str, Any], shared: Mapping[str, Any], directed: bool, place: str
) -> set[str]:
    """Returns the names of its generator's parameters."""
    generator = layer["generator"]
    if is_own(generator):
        file, _, function = generator.rpartition(":")
        required = parameters_of(defined_in(file, function), skip=2)
        parameters = dict.fromkeys(required, Parameter("", -math.inf))
    elif generator in GENERATORS:
        parameters, required = GENERATORS[generator], dict.fromkeys(GENERATORS[generator], True)
    else:
        listed = ", ".join(GENERATORS)
        raise InputError(
            f"{place}: there is no generator {generator!r}; there are {listed}, or FILE.py:FUNCTION"
        )
    keys = [key for key in layer if key not in ("generator", "compiled")]
    given = [(parameter_name(generator, key), layer[key]) for key in keys]
    given += [(key, value) for key, value in shared.items() if key in parameters]
    names = [name for name, _ in given]
    needed = {name for name in required if required[name]}
    if len(set(names)) < len(names) or not needed <= set(names) <= set(parameters):
        first, *others = [*parameters] or ["none"]
        listed = ", ".join([first if is_own(generator) else f"{first} or sweep", *others])
        raise InputError(f"{place}: {generator} takes exactly these keys, each once: {listed}")
    for name, value in given:
        if not is_own(generator) or isinstance(value, list | dict):
            _check_value(name, value, parameters[name], place)
    is_pairwise = generator in PAIRWISE and layer.get("compiled", True)
    if ("overlap" in shared or (directed and not is_own(generator))) and not is_pairwise:
        key = "overlap" if "overlap" in shared else "directed"
        raise InputError(f"{place}: `{key}` is for {' and '.join(PAIRWISE)}, not {generator}")
    return set(parameters)


def _check_value(name: str, value: Any, parameter: Parameter, place: str) -> None:
    axis = Axis.of(name, None, value)
    low, high = (axis.low, axis.high) if axis else (value, value)
    if isinstance(low, bool | str) or not parameter.low <= low <= high <= parameter.high:
        within = f"within {parameter.low:g} and {parameter.high:g}"
        raise InputError(f"{place}: `{name}` must be a number or a rising range, {within}")
    if axis and (low == high or math.isinf(high - low) or (axis.log and low <= 0)):
        raise InputError(
            f"{place}: the range of `{name}` must rise, end, and with `log` be above 0"
        )
    if not axis and (low == 0 if name == "coupling" else math.isinf(low)):
        raise InputError(f"{place}: `{name}` cannot be {low}")
