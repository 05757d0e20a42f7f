"""A graph network that estimates each λ2 by watching a few marked nodes, and compares them.

One tower is shared by the layers and their mean. It marks the least connected nodes, as
position-aware networks mark anchors (You, Ying and Leskovec 2019), and spreads each mark through a
fixed number of graph convolutions. After each, a small recurrent network reads a few pooled
statistics of the mark, and sets the coefficients of the next. Perceptrons read the estimate and
the answer from its last state. It holds no eigensolver and no Rayleigh quotient: untrained, it is
about as good as comparing minimum degrees.

Degrees are measured in units of the graph's own spread, so what it learns at one N holds at others.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, layer_norm, silu, softplus

from fluxplex.learn.models import Architecture

POOLED = 5  # statistics of a mark after a round
SUMMARY = 8  # numbers that a graph passes on to the comparison, beside its λ2


class Model(Architecture):
    """Unchanged by reordering the layers, or by relabelling nodes that their degrees, their
    neighbours' and those neighbours' tell apart.
    """

    any_size = True
    mixed_precision = False  # labels hang on differences of a thousandth of λ2
    gradient_limit = 1.0

    def __init__(
        self, n_nodes: int, n_layers: int, width: int = 16, rounds: int = 10, marks: int = 8
    ) -> None:
        super().__init__()
        if min(width, rounds, marks) < 1:
            raise ValueError("width, rounds and marks must be at least 1")
        self.marks = marks
        self.embed = nn.Linear(7, width)
        self.rounds = nn.ModuleList(_Round(width) for _ in range(rounds))
        self.readout = _perceptron(POOLED + width, 1 + SUMMARY)
        self.compare = _perceptron(2 * SUMMARY + 2, 3)

    def forward(self, adjacency: Tensor) -> Tensor:
        return self._estimate(adjacency)[0]

    def loss(self, adjacency: Tensor, labels: Tensor, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """The root of the gaps' errors, which rewards precision, and the labels' cross-entropy."""
        logits, estimates, spread = self._estimate(adjacency)
        errors = (((estimates - gaps) / spread).square() + 1e-5) ** 0.25
        return 10 * errors.mean() + binary_cross_entropy_with_logits(logits, labels), logits

    def _estimate(self, adjacency: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits (samples,), and each gap and its unit (samples, layers + 1)."""
        graphs = torch.cat([adjacency, adjacency.mean(1, keepdim=True)], 1)
        # In the limit the mean is a graph like any other. At a finite coupling it is told apart.
        is_coupled = graphs.new_zeros(graphs.shape[:2])
        is_coupled[:, -1] = math.isfinite(self.coupling)
        found = self._tower(graphs.flatten(0, 1), is_coupled.view(-1, 1, 1)).unflatten(
            0, graphs.shape[:2]
        )
        (gaps, spread, lowest), summary = found[..., :3].unbind(2), found[..., 3:]
        best = gaps[:, :-1].amax(1)
        is_best = (gaps[:, :-1] == best[:, None]).unsqueeze(2)
        of_best = (summary[:, :-1] * is_best).sum(1) / is_best.sum(1)
        whole = gaps[:, -1].detach()
        if not self.directed:  # the links between layers alone set this bound
            whole = whole.clamp(max=adjacency.shape[1] * self.coupling)
        sizes = 0.3 * (torch.stack([best.detach(), whole], 1) + 0.01).log()
        sharpness, bias, slope = self.compare(
            torch.cat([of_best, summary[:, -1], sizes], 1)
        ).unbind(1)
        margin = (whole - best.detach()) / spread[:, -1] * (3.5 + _within(sharpness, 6)).exp()
        logits = margin.asinh() * (1 + _within(slope, 2)).exp() + _within(bias, 20)
        # A node without any edge disconnects the multiplex, although all gaps then tie at 0.
        return logits.where(lowest[:, -1] > 0, -20), gaps, spread

    def _tower(self, graphs: Tensor, is_coupled: Tensor) -> Tensor:
        """(graphs, N, N), overwritten -> (graphs, 3 + SUMMARY): λ2, spread, lowest degree, summary.

        All that describes the nodes is (graphs, 1 or marks, N).
        """
        n = graphs.shape[-1]
        degree = graphs.sum(2).unsqueeze(1)
        # With direction, one node may have no arc out of it and the graph still have a gap.
        lowest = degree.topk(1 + self.directed, largest=False).values[..., -1:]
        density = degree.mean(2, keepdim=True) / (n - 1)
        squares = torch.linalg.vector_norm(graphs, dim=(1, 2), keepdim=True).square()
        spread = ((squares / n - (n - 1) * density**2).clamp(min=0) + 0.25).sqrt()
        links, excess = graphs.div_(spread).mT, ((degree - lowest) / spread).clamp(min=0)

        # Low nodes are marked, and among equals those with more low nodes nearby.
        low = 1 / (1 + 2 * excess)
        beside = low @ links
        beyond = beside @ links
        rank = (
            excess - 0.3 * beside / spread - 0.01 * beyond / (beyond.amax(2, keepdim=True) + 1e-6)
        )
        marked = rank.topk(min(self.marks, n), largest=False).indices.mT
        mark = graphs.new_zeros(*marked.shape[:2], n).scatter_(2, marked, 1)

        features = [(mark @ excess.mT).log1p(), excess.mean(2, keepdim=True).log1p()]
        features += [
            low.mean(2, keepdim=True),
            1 / spread,
            density - 0.5,
            1 / (1 + lowest),
            is_coupled,
        ]
        state = self.embed(torch.cat(torch.broadcast_tensors(*features), 2))
        seen = torch.cat([state.new_zeros(*marked.shape[:2], POOLED), _normalised(state)], 2)
        mark, before = mark - 1 / n, torch.zeros_like(mark)
        for step in self.rounds:
            mark, before, state, seen = step(mark, before, state, seen, links, excess)

        drop, summary = self.readout(seen).split([1, SUMMARY], 2)
        # No λ2 of an undirected graph exceeds this (Fiedler 1973).
        ceiling = lowest * n / (n - 1) + 3 * spread * self.directed * (lowest > 0)
        gap, chosen = (ceiling * (-softplus(drop) / (ceiling / spread + 1e-3)).exp()).min(
            1, keepdim=True
        )
        summary = summary.gather(1, chosen.expand(-1, -1, SUMMARY))
        return torch.cat([gap, spread, lowest, summary], 2)[:, 0]


class _Round(nn.Module):
    """A graph convolution with a self-loop and skip connections, then instance normalisation.

    Its coefficients are bounded and its state is normalised, so no weights make it overflow.
    Both move slowly with the weights: a rate that suits the readout would upset the convolutions.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.coefficients = nn.Linear(POOLED + width, 4)
        self.read, self.write = nn.Linear(POOLED + width, width), nn.Linear(width, width)
        with torch.no_grad():
            for parameter in (*self.coefficients.parameters(), *self.write.parameters()):
                parameter.mul_(0.5)

    def forward(
        self,
        mark: Tensor,
        before: Tensor,
        state: Tensor,
        seen: Tensor,
        links: Tensor,
        excess: Tensor,
    ) -> tuple[Tensor, ...]:
        chosen = (self.coefficients(seen) / 24).tanh()
        softness, loop, gain, skip = chosen.unsqueeze(3).unbind(2)
        message = (mark @ links + (4 * loop).sinh() * mark) / (
            excess + (4 * softness).exp()
        ) - 0.5 * mark
        new = mark + (0.7 + (4 * gain).tanh()) * message + (4 * skip).tanh() * before
        new = new - new.mean(2, keepdim=True)
        squares = new.square()
        size = squares.sum(2, keepdim=True) + 1e-12
        pooled = [
            4 * loop,
            size.log().asinh(),
            0.5 * (10 * (message * mark).sum(2, keepdim=True)).asinh(),
            (squares @ excess.mT / size).log1p(),
            0.2 * (message.square().sum(2, keepdim=True) + 1e-4).log(),
        ]
        state = state + 0.3 * self.write(
            silu(self.read(torch.cat([*pooled, seen[..., POOLED:]], 2)))
        )
        scale = size.rsqrt()
        return new * scale, mark * scale, state, torch.cat([*pooled, _normalised(state)], 2)


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 32), nn.SiLU(), nn.Linear(32, outputs))


def _normalised(state: Tensor) -> Tensor:
    return layer_norm(state, state.shape[-1:])


def _within(values: Tensor, bound: float) -> Tensor:
    return bound * (values / bound).tanh()
