"""The architectures, one a file.

Each file defines `Model(n_nodes, n_layers, **options)`, a subclass of `Architecture`.
"""

import math
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from fluxplex.ensembles.own_code import is_own, run_file
from fluxplex.errors import InputError
from fluxplex.learn.architectures import architecture_file
from fluxplex.learn.device import CPU_CELLS


class Architecture(nn.Module):
    """`forward` maps 0/1 adjacency matrices (samples, layers, N, N) to logits (samples,)."""

    any_size = False  # True if it takes other numbers of nodes and layers than it was built for
    mixed_precision = True  # False if 16-bit products are too coarse for it
    gradient_limit = 0.0  # if positive, a longer gradient is scaled down to this norm
    cells = CPU_CELLS  # to pass through at once; training and prediction set it for their device
    # Of the data that it is built for. Both are set before its constructor runs.
    directed = False
    coupling = math.inf

    def loss(self, adjacency: Tensor, labels: Tensor, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """The mean loss, and the logits. `labels` is (samples,), `gaps` (samples, layers + 1)."""
        logits = self(adjacency).float()
        return binary_cross_entropy_with_logits(logits, labels), logits

    def calibrate(self, batches: Iterator[tuple[Tensor, Tensor]]) -> None:
        """A last look at the training set's adjacency and labels, once the weights are chosen."""

    def batch_limit(self, n_nodes: int, n_layers: int) -> int:
        """The most samples to pass through at once, which bounds memory at any N."""
        return max(1, self.cells // (n_layers * n_nodes**2))


def build(
    settings: Mapping[str, Any], code: str | Path | None = None, module: str = ""
) -> Architecture:
    """A model with the first weights that its seed gives.

    Settings may come from a stranger's model file, so a file that they name is never run: a user's
    architecture must be given as `code`. `module` takes the place of a built-in one.
    """
    name = settings["architecture"]
    if not is_own(name):
        kind = import_module(f"{__name__}.{module or architecture_file(name).stem}").Model
    elif code is None:
        raise InputError(
            f"this model's architecture is in the file {name!r}, and a model runs no code by "
            "itself; if you trust that file, pass it as "
            "--model-code FILE, or fluxplex.load_model(model, code=FILE)"
        )
    else:
        kind = getattr(run_file(code), "Model", None)
    if not (isinstance(kind, type) and issubclass(kind, Architecture)):
        raise InputError(f"{code} must define Model, a subclass of fluxplex.Architecture")
    model = kind.__new__(kind)
    model.directed = settings.get("directed", False)
    model.coupling = settings.get("data", {}).get("coupling", math.inf)
    sizes, options = (settings["n_nodes"], settings["n_layers"]), settings.get("options", {})
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings["seed"])
        try:
            model.__init__(*sizes, **options)  # type: ignore[misc]
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(
                f"{name} cannot be built with the options {options}: {error}"
            ) from error
    return model
