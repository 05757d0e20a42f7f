"""The paper's convolutional network (its figure 3 and appendix 3)."""

import math

import torch
from torch import Tensor, nn

from fluxplex.learn.models import Architecture


class Model(Architecture):
    """⌈N/50⌉ + 1 stacks of 5x5 convolution, ReLU and 2x2 max-pooling, then 1,024 hidden units."""

    def __init__(self, n_nodes: int, n_layers: int) -> None:
        super().__init__()
        stacks: list[nn.Module] = []
        channels, side = n_layers, n_nodes
        for width in [32] + [64] * math.ceil(n_nodes / 50):
            # ReLU commutes with max-pooling, and after it has a quarter of the work.
            stacks += [
                nn.Conv2d(channels, width, 5, padding=2),
                nn.MaxPool2d(2, ceil_mode=True),
                nn.ReLU(inplace=True),
            ]
            channels, side = width, math.ceil(side / 2)
        self.stacks = nn.Sequential(*stacks).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.head = nn.Sequential(
            nn.Linear(side * side * channels, 1024), nn.ReLU(inplace=True), nn.Linear(1024, 1)
        )
        # Keras's initial weights, as in the paper. They suit deep stacks better than torch's.
        for name, parameter in self.named_parameters():
            (nn.init.zeros_ if name.endswith("bias") else nn.init.xavier_uniform_)(parameter)

    def forward(self, adjacency: Tensor) -> Tensor:
        image = (adjacency - 0.5).contiguous(memory_format=torch.channels_last)
        features = self.stacks(image)  # (samples, 64, side, side)
        return self.head(features.permute(0, 2, 3, 1).flatten(1)).squeeze(1)
