"""The paper's fully connected network, regularised by the config's `l2` or by `dropout`."""

import torch
from torch import Tensor, nn

from fluxplex.learn.models import Architecture


class Model(Architecture):
    """One ReLU hidden layer over the upper triangles of all layers, laid end to end.

    For two layers that is the paper's input, one triangle a layer, less its empty diagonal.
    """

    pairs: Tensor

    def __init__(self, n_nodes: int, n_layers: int, width: int = 128, dropout: float = 0) -> None:
        super().__init__()
        rows, columns = torch.triu_indices(n_nodes, n_nodes, 1)
        self.register_buffer("pairs", rows * n_nodes + columns, persistent=False)
        self.network = nn.Sequential(
            nn.Linear(n_layers * len(rows), width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(width, 1),
        )

    def forward(self, adjacency: Tensor) -> Tensor:
        edges = adjacency.flatten(2).index_select(2, self.pairs).flatten(1)
        # Unscaled, the weights outrun the biases under Adam, which costs two points of accuracy.
        return self.network((edges - 0.5) / edges.shape[1] ** 0.5).squeeze(1)
