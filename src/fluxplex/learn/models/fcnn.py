"""The paper's fully connected network, regularised by the config's `l2` or by `dropout`."""

import torch
from torch import Tensor, nn

from fluxplex.learn.models import Architecture


class Model(Architecture):
    """One ReLU hidden layer over the upper triangles of all layers, laid end to end.

    For two layers that is the paper's input, one triangle a layer, less its empty diagonal.
    Directed layers give both their triangles.
    """

    pairs: Tensor

    def __init__(self, n_nodes: int, n_layers: int, width: int = 128, dropout: float = 0) -> None:
        super().__init__()
        cells = torch.ones(n_nodes, n_nodes).fill_diagonal_(0)
        pairs = (cells if self.directed else cells.triu()).flatten().nonzero()[:, 0]
        self.register_buffer("pairs", pairs, persistent=False)
        self.network = nn.Sequential(
            nn.Linear(n_layers * len(pairs), width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(width, 1),
        )

    def forward(self, adjacency: Tensor) -> Tensor:
        edges = adjacency.flatten(2).index_select(2, self.pairs).flatten(1)
        # Unscaled, the weights outrun the biases under Adam, which costs two points of accuracy.
        return self.network((edges - 0.5) / edges.shape[1] ** 0.5).squeeze(1)
