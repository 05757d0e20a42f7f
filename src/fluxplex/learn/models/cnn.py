"""The paper's convolutional network (its figure 3 and appendix 3)."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn

from fluxplex.learn.models import Architecture
from fluxplex.learn.models._pooled_convolution import pooled_convolution


class Model(Architecture):
    """⌈N/50⌉ + 1 stacks of 5x5 convolution, ReLU and 2x2 max-pooling, then 1,024 hidden units."""

    def __init__(self, n_nodes: int, n_layers: int) -> None:
        super().__init__()
        widths = [n_layers, 32] + [64] * math.ceil(n_nodes / 50)
        convolutions = [nn.Conv2d(*pair, 5, padding=2) for pair in pairwise(widths)]
        # A model file numbers the three steps of each stack, of which the first has weights.
        self.stacks = nn.ModuleDict({str(3 * k): layer for k, layer in enumerate(convolutions)})
        self.stacks.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        side = math.ceil(n_nodes / 2 ** len(convolutions))
        self.head = nn.Sequential(
            nn.Linear(side * side * 64, 1024), nn.ReLU(inplace=True), nn.Linear(1024, 1)
        )
        # Keras's initial weights, as in the paper. They suit deep stacks better than torch's.
        for name, parameter in self.named_parameters():
            (nn.init.zeros_ if name.endswith("bias") else nn.init.xavier_uniform_)(parameter)

    def forward(self, adjacency: Tensor) -> Tensor:
        image = (adjacency - 0.5).contiguous(memory_format=torch.channels_last)
        for convolution in self.stacks.children():
            image = pooled_convolution(image, convolution)  # finally (samples, 64, side, side)
        return self.head(image.permute(0, 2, 3, 1).flatten(1)).squeeze(1)
