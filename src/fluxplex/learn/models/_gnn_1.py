"""The `gnn` of model format 1, as far as its stored models need it to predict."""

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from fluxplex.learn.models import Architecture


class Model(Architecture):
    """Unchanged by relabelling the nodes or reordering the layers."""

    any_size = True
    mixed_precision = False  # labels hang on differences of a thousandth of λ2
    link: Tensor

    def __init__(self, n_nodes: int, n_layers: int, width: int = 16, rounds: int = 8) -> None:
        super().__init__()
        self.embed = nn.Linear(11, width)
        self.rounds = nn.ModuleList(_Round(width) for _ in range(rounds))
        self.readout = nn.Sequential(nn.Linear(width, 64), nn.SiLU(), nn.Linear(64, 2))
        self.register_buffer("link", torch.ones(2))

    def forward(self, adjacency: Tensor) -> Tensor:
        graphs = torch.cat([adjacency, adjacency.mean(1, keepdim=True)], 1)
        gaps, confidence, lowest = (
            self._tower(graphs.flatten(0, 1)).unflatten(0, graphs.shape[:2]).unbind(2)
        )
        margin = gaps[:, -1] - gaps[:, :-1].amax(1)
        logits = margin * (confidence[:, -1] + 2.5).exp()
        # A node without any edge disconnects the multiplex, although all gaps then tie at 0.
        return self.link[0] * (self.link[1] * logits.where(lowest[:, -1] > 0, -20)).asinh()

    def _tower(self, graphs: Tensor) -> Tensor:
        """(graphs, N, N), overwritten -> (graphs, 3): λ2, log confidence and minimum degree."""
        n = graphs.shape[-1]
        degree = graphs.sum(2, keepdim=True)  # (graphs, N, 1), like all that describes a node
        lowest = degree.amin(1, keepdim=True)
        density = degree.mean(1, keepdim=True) / (n - 1)
        graphs.sub_(density).diagonal(dim1=1, dim2=2).zero_()
        variance = torch.linalg.vector_norm(graphs, dim=2, keepdim=True).square()
        spread = (variance.mean(1, keepdim=True) + 0.25).sqrt()
        graphs.div_(spread)
        excess = (degree - lowest) / spread
        near = 1 / (1 + 2 * excess)  # a node's say falls with its degree's excess over the lowest

        features = [near, *((-rate * excess).exp() for rate in (1, 3, 8)), excess.log1p()]
        features += [(variance / spread**2).log1p(), near.mean(1, keepdim=True)]
        features += [1 / spread, density - 0.5, 1 / (1 + lowest), 1 / (n - lowest)]
        nodes = self.embed(torch.cat(torch.broadcast_tensors(*features), 2))  # (graphs, N, width)
        focus = -3 * excess
        whole = focus.softmax(1).mT @ nodes  # (graphs, 1, width)
        for step in self.rounds:
            nodes, whole = step(nodes, whole, graphs, near, focus)
        correction, confidence = self.readout(whole).chunk(2, 2)
        gap = (lowest + spread * (correction - 0.5)) * (lowest > 0)
        return torch.cat([gap, confidence, lowest], 2)[:, 0]


class _Round(nn.Module):
    """Nodes hear their neighbours and the whole graph, which is then pooled again by attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.send, self.context, self.gate, self.update = (
            nn.Linear(width, width) for _ in range(4)
        )
        self.keep = nn.Linear(width, width, bias=False)
        self.attend = nn.Linear(width, 1, bias=False)

    def forward(
        self, nodes: Tensor, whole: Tensor, graphs: Tensor, near: Tensor, focus: Tensor
    ) -> tuple[Tensor, Tensor]:
        heard = torch.baddbmm(
            self.keep(nodes) + self.context(whole), graphs, self.send(nodes) * near
        )
        nodes = nodes + self.update(silu(heard) * self.gate(nodes).tanh())
        return nodes, (self.attend(nodes) + focus).mT.softmax(2) @ nodes
