"""How figures and reports name an ensemble, its axes and its coupling."""

from collections.abc import Mapping
from typing import Any

from fluxplex.ensembles.catalogue import BETWEEN_LAYERS, GENERATORS, parameter_name
from fluxplex.ensembles.grid import Axis, Grid, grids_of
from fluxplex.report.page import Section, Table
from fluxplex.report.wording import counted


def axis_label(grid: Grid, axis: Axis) -> str:
    """Such as ``Layer 1: edge probability``. A parameter of the user's keeps its name."""
    known = dict(BETWEEN_LAYERS)
    for layer in grid.generators if axis.layer is None else [grid.generators[axis.layer]]:
        parameters = GENERATORS.get(layer["generator"], {})
        if (name := parameter_name(layer["generator"], axis.name)) in parameters:
            known[axis.name] = parameters[name]
    label = known[axis.name].label if axis.name in known else axis.name
    if axis.layer is not None:
        return f"Layer {axis.layer + 1}: {label}"
    return label[0].upper() + label[1:] if axis.name in BETWEEN_LAYERS else f"All layers: {label}"


def coupling_in_words(settings: Mapping[str, Any]) -> str:
    """What labelled the data."""
    if "coupling" in settings.get("shared", ()):
        return "at each bin's coupling"
    return (
        f"at the coupling w = {settings['coupling']:g}"
        if "coupling" in settings
        else "in the strong-coupling limit"
    )


def size_in_words(settings: Mapping[str, Any]) -> str:
    grid, *_ = grids_of(settings).values()
    return (
        f"{grid.n_nodes:,} nodes in {counted(grid.n_layers, 'directed ' * grid.directed + 'layer')}"
    )


def data_section(title: str, settings: Mapping[str, Any]) -> Section:
    """How the samples were drawn and labelled."""
    rows = []
    for name, grid in grids_of(settings).items():
        owners = {f"layer {k + 1}": layer for k, layer in enumerate(grid.generators)}
        for owner, own in (owners | {"all layers": grid.shared}).items():
            generator = own.get("generator", "")
            values = [
                _value(parameter_name(generator, key), own[key])
                for key in own
                if key not in ("generator", "compiled")
            ]
            if own:
                rows.append([f"{name} {owner}".strip(), generator, ", ".join(values)])
    lines = [
        f"{size_in_words(settings)}, labelled {coupling_in_words(settings)}. "
        f"{counted(settings['per_bin'], 'sample')} at the centre of each of "
        f"{settings['bins_per_axis']} bins an axis, from the seed {settings['seed']}."
    ]
    return Section(title, [*lines, Table(rows, "<<<", ["", "Generator", "Parameters"])])


def _value(name: str, value: Any) -> str:
    if axis := Axis.of(name, None, value):
        return f"{name} from {axis.low:g} to {axis.high:g}" + " (logarithmic)" * axis.log
    return f"{name} = {value}"
