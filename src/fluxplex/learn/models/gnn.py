"""A graph network that estimates each λ2 from the adjacency matrices, and compares them."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, silu, smooth_l1_loss

from fluxplex.learn.models import Architecture


class Model(Architecture):
    any_size = True
    mixed_precision = False
    gradient_limit = 1.0

    def __init__(
        self, n_nodes: int, n_layers: int, width: int = 24, rounds: int = 4, v: int = 0
    ) -> None:
        super().__init__()
        self.embed = nn.Linear(11, width)
        self.rounds = nn.ModuleList(_Round(width, v) for _ in range(rounds))
        self.readout = nn.Sequential(nn.Linear(width, 64), nn.SiLU(), nn.Linear(64, 2))

    def forward(self, adjacency: Tensor) -> Tensor:
        return self._estimate(adjacency)[0]

    def loss(self, adjacency: Tensor, labels: Tensor, gaps: Tensor) -> tuple[Tensor, Tensor]:
        logits, estimates = self._estimate(adjacency)
        return smooth_l1_loss(estimates, gaps, beta=0.02) + 0.1 * binary_cross_entropy_with_logits(
            logits, labels
        ), logits

    def _estimate(self, adjacency: Tensor) -> tuple[Tensor, Tensor]:
        n = adjacency.shape[-1]
        graphs = torch.cat([adjacency, adjacency.mean(1, keepdim=True)], 1).flatten(0, 1)
        degree = graphs.sum(2, keepdim=True)
        lowest = degree.amin(1, keepdim=True)
        density = degree.mean(1, keepdim=True) / (n - 1)
        graphs.sub_(density).diagonal(dim1=1, dim2=2).zero_()
        variance = torch.linalg.vector_norm(graphs, dim=2, keepdim=True).square()
        spread = (variance.mean(1, keepdim=True) + 0.25).sqrt()
        graphs.div_(spread)
        excess = (degree - lowest) / spread
        near = 1 / (1 + 2 * excess)
        features = [
            near,
            (-excess).exp(),
            (-3 * excess).exp(),
            (-8 * excess).exp(),
            excess / 4,
            variance / spread**2 - 1,
        ]
        features += [
            f.expand_as(degree)
            for f in (
                1 / spread,
                density - 0.5,
                1 / (1 + lowest),
                1 / (n - lowest),
                near.mean(1, keepdim=True),
            )
        ]
        nodes = self.embed(torch.cat(features, 2))
        attention = (-3 * excess).softmax(1).mT
        for step in self.rounds:
            nodes, attention = step(nodes, graphs, near, attention, excess)
        correction, sharp = self.readout(attention @ nodes).unbind(2)
        estimates = (lowest[:, 0] + spread[:, 0] * (correction - 0.5)) * (lowest[:, 0] > 0)
        estimates = estimates.view(len(adjacency), -1)
        margin = estimates[:, -1] - estimates[:, :-1].amax(1)
        logits = margin.detach() * (sharp.view(len(adjacency), -1)[:, -1] + 2.5).exp()
        return logits.where(lowest.view(len(adjacency), -1)[:, -1] > 0, -20), estimates


class _Round(nn.Module):
    def __init__(self, width: int, v: int) -> None:
        super().__init__()
        self.v = v
        self.context = nn.Linear(width, width)
        self.send = nn.Linear(width, width)
        self.gate = nn.Linear(width, width, bias=False)
        self.out = nn.Linear(width, width)
        self.attend = nn.Linear(width, 1)
        self.shift = nn.Linear(width, width)
        self.g2 = nn.Linear(width, width)

    def forward(self, nodes, graphs, near, attention, excess):
        pooled = attention @ nodes
        own = self.gate(nodes) + self.context(pooled)
        if self.v & 16:
            near = (lambda s: s / (s + excess))(self.shift(pooled).sigmoid() + 0.01)
        if self.v & 2:
            message = graphs @ (self.send(nodes) * near)
            nodes = nodes + self.out(silu(own) * (self.g2(nodes) + message))
        elif self.v & 32:
            message = graphs @ (self.send(nodes) * near)
            nodes = nodes + self.out(
                torch.cat([silu(own + message)[..., ::2], message[..., 1::2] * own[..., 1::2]], 2)
            )
        elif self.v & 4:
            message = graphs @ (self.send(nodes) * near)
            nodes = nodes + self.out(silu(own + message) * self.g2(nodes))
        elif self.v & 8:
            message = graphs @ (self.send(nodes) * own * near)
            nodes = nodes + self.out(silu(self.g2(nodes) + message) * own)
        else:
            message = graphs @ (self.send(nodes) * near)
            nodes = nodes + self.out(silu(own + message))
        if self.v & 1:
            attention = (self.attend(nodes) - 3 * excess).softmax(1).mT
        return nodes, attention
