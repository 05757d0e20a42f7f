"""A graph network that estimates each λ2 from the adjacency matrices, and compares them.

In a random graph λ2 lies a little below the minimum degree, by an amount that depends on how the
nodes of low degree are joined. One tower, shared by the layers and their mean, learns that amount
in a fixed number of rounds of message passing. Degrees and messages are measured in units of the
graph's own spread, so what it learns at one N holds at others.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid, silu, smooth_l1_loss

from fluxplex.learn.models import Architecture


class Model(Architecture):
    """Unchanged by relabelling the nodes or reordering the layers."""

    any_size = True
    mixed_precision = False  # labels hang on differences of a thousandth of λ2
    gradient_limit = 1.0
    link: Tensor

    def __init__(self, n_nodes: int, n_layers: int, width: int = 16, rounds: int = 8) -> None:
        super().__init__()
        self.embed = nn.Linear(11, width)
        self.rounds = nn.ModuleList(_Round(width) for _ in range(rounds))
        self.readout = nn.Sequential(nn.Linear(width, 64), nn.SiLU(), nn.Linear(64, 2))
        self.register_buffer("link", torch.ones(2))

    def forward(self, adjacency: Tensor) -> Tensor:
        return _bend(self._estimate(adjacency)[0], self.link)

    def loss(self, adjacency: Tensor, labels: Tensor, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """The gaps teach the estimates; the labels teach only how far to trust their margin."""
        logits, estimates = self._estimate(adjacency)
        calibration = binary_cross_entropy_with_logits(logits, labels)
        return smooth_l1_loss(estimates, gaps, beta=0.02) + 0.1 * calibration, logits

    def calibrate(self, batches: Iterator[tuple[Tensor, Tensor]]) -> None:
        """Fit the link from margin to probability, by maximum likelihood on a grid.

        The estimates' errors have heavy tails, so a plain logistic link is too timid on close
        calls. The validation set has too few of those to fit it, and the network is too small to
        overfit the training set.
        """
        signed = torch.cat([self._estimate(graphs)[0] * (2 * y - 1) for graphs, y in batches])
        values = torch.logspace(-1.3, 1, 32, device=signed.device)
        links = torch.cartesian_prod(values, values)
        likelihood = torch.stack([logsigmoid(_bend(signed, link)).sum() for link in links])
        self.link.copy_(links[likelihood.argmax()])

    def _estimate(self, adjacency: Tensor) -> tuple[Tensor, Tensor]:
        """The logits (samples,) and the estimated gaps (samples, layers + 1)."""
        graphs = torch.cat([adjacency, adjacency.mean(1, keepdim=True)], 1)
        gaps, confidence, lowest = (
            self._tower(graphs.flatten(0, 1)).unflatten(0, graphs.shape[:2]).unbind(2)
        )
        margin = gaps[:, -1] - gaps[:, :-1].amax(1)
        logits = margin.detach() * (confidence[:, -1] + 2.5).exp()
        # A node without any edge disconnects the multiplex, although all gaps then tie at 0.
        return logits.where(lowest[:, -1] > 0, -20), gaps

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


def _bend(logits: Tensor, link: Tensor) -> Tensor:
    """Steep near 0, and logarithmic far from it."""
    return link[0] * (link[1] * logits).asinh()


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
