"""The architectures, one a file.

Each file defines `Model(n_nodes, n_layers, **options)`, a subclass of `Architecture`.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from fluxplex.learn.architectures import architecture_file
from fluxplex.learn.device import CPU_CELLS


class Architecture(nn.Module):
    """`forward` maps 0/1 adjacency matrices (samples, layers, N, N) to logits (samples,)."""

    any_size = False  # True if it takes other numbers of nodes and layers than it was built for
    mixed_precision = True  # False if 16-bit products are too coarse for it
    gradient_limit = 0.0  # if positive, a longer gradient is scaled down to this norm
    cells = CPU_CELLS  # to pass through at once; training and prediction set it for their device

    def loss(self, adjacency: Tensor, labels: Tensor, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """The mean loss, and the logits. `labels` is (samples,), `gaps` (samples, layers + 1)."""
        logits = self(adjacency).float()
        return binary_cross_entropy_with_logits(logits, labels), logits

    def calibrate(self, batches: Iterator[tuple[Tensor, Tensor]]) -> None:
        """A last look at the training set's adjacency and labels, once the weights are chosen."""

    def batch_limit(self, n_nodes: int, n_layers: int) -> int:
        """The most samples to pass through at once, which bounds memory at any N."""
        return max(1, self.cells // (n_layers * n_nodes**2))


def build(settings: Mapping[str, Any]) -> Architecture:
    """A model with the first weights that its seed gives."""
    module = import_module(f"{__name__}.{architecture_file(settings['architecture']).stem}")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings["seed"])
        return module.Model(
            settings["n_nodes"], settings["n_layers"], **settings.get("options", {})
        )
