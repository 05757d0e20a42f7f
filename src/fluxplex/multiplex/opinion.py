"""What a trained model is shown of a network, and how its training differs from the question."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fluxplex.multiplex.analysis import Analysis
from fluxplex.multiplex.network import Multiplex
from fluxplex.report.wording import some
from fluxplex.spectral.coupling import Coupling


def model_input(settings: Mapping[str, Any], multiplex: Multiplex) -> NDArray[np.bool_]:
    """(1, layers, N, N), without weights, and without direction unless the model knows it."""
    layers = (x if settings.get("directed") else _links(x) for x in multiplex.layers.values())
    return np.stack([layer.astype(bool).toarray() for layer in layers])[None]


def training(settings: Mapping[str, Any]) -> str:
    """What a model with these `settings` was trained on."""
    kinds = some(_generators(settings)) or "unrecorded kind"
    return f"{settings['n_nodes']:,} nodes in {settings['n_layers']} layers ({kinds})"


def differences(settings: Mapping[str, Any], analysis: Analysis) -> Iterator[str]:
    """Each way in which the model answers another question than `analysis` does."""
    multiplex, links, data = analysis.multiplex, analysis.links, settings.get("data")
    if data is None:
        yield "It was trained on arrays, so the coupling of its labels is not recorded."
    elif (trained := data.get("coupling", math.inf)) != links.strength:
        yield f"It was trained for {_coupling(trained)}, not for {_coupling(links.strength)}."
    elif not links.is_limit and not np.array_equal(
        links.laplacian(len(analysis.layers)),
        Coupling(topology=data.get("topology", "all")).laplacian(len(analysis.layers)),
    ):
        yield f"It was trained for another topology than {links.topology}."
    if multiplex.directed and not settings.get("directed"):
        yield "It was trained on undirected layers; --undirected puts the same question to both."
    if settings.get("directed") and not multiplex.directed:
        yield "It was trained on directed layers, and these are undirected."
    if multiplex.is_weighted:
        yield "It sees no weights; --unweighted puts the same question to both."
    if set(analysis.rates.values()) != {1}:
        yield "It was trained with every layer at the rate 1."
    if not links.present(analysis.matrices).all():
        yield "It was trained with every node in every layer, not with --copies present."
    size = len(multiplex.nodes), len(multiplex.layers)
    if size != (settings["n_nodes"], settings["n_layers"]):
        yield f"It was trained on another size than {size[0]:,} nodes in {size[1]} layers."
    if _generators(settings) == ["erdos_renyi"] and (odd := _unlike_random(multiplex)):
        yield f"It was trained on Erdős-Rényi layers, whose degrees are unlike {some(odd)}'s."


def _links(layer: sparse.csr_array) -> sparse.csr_array:
    return (layer + layer.T).astype(bool)


def _generators(settings: Mapping[str, Any]) -> list[str]:
    data = settings.get("data") or {}
    layers = (
        x for part in data.get("mix", {"": data}).values() for x in part.get("generators", ())
    )
    return list(dict.fromkeys(layer["generator"] for layer in layers))


def _coupling(strength: float) -> str:
    return "the strong-coupling limit" if strength == math.inf else f"the coupling {strength:g}"


def _unlike_random(multiplex: Multiplex) -> list[str]:
    """The layers whose degrees' variance is four standard errors from the binomial one."""
    size, odd = len(multiplex.nodes), []
    for name, layer in multiplex.layers.items():
        degrees = np.diff(_links(layer).indptr)
        expected = degrees.mean() * (1 - degrees.mean() / (size - 1))
        if abs(degrees.var() - expected) > 4 * expected * np.sqrt(2 / size):
            odd.append(name)
    return odd
