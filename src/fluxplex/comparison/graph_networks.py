"""Peers that learn an embedding of the rows, from PyTorch Geometric. None sees a class."""

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from torch.nn.functional import logsigmoid
from torch_geometric import nn

from fluxplex.comparison.spectral_peers import neighbour_graph

WIDTH = 32
EPOCHS = 40
BINS = 6


def graph_embedding(model: str, points: np.ndarray, seed: int) -> np.ndarray:
    """(rows, 32) from two layers of "GraphSAGE" or "GAT" on the kNN graph.

    The loss is the unsupervised one of Hamilton, Ying and Leskovec (2017): neighbours are drawn
    together, and random pairs are pushed apart.
    """
    torch.manual_seed(seed)
    reduced = PCA(min(WIDTH, *points.shape), random_state=seed).fit_transform(points)
    features = torch.tensor(reduced / reduced.std(), dtype=torch.float32)
    edges = torch.tensor(np.argwhere(neighbour_graph(points)).T)
    network = getattr(nn, model)(features.shape[1], WIDTH, num_layers=2)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(EPOCHS):
        z = network(features, edges)
        source, target = edges[:, torch.randint(edges.shape[1], (2 * len(z),))]
        stranger = torch.randint(len(z), source.shape)
        near, far = ((z[source] * z[other]).sum(dim=1) for other in (target, stranger))
        _step(optimiser, -(logsigmoid(near) + logsigmoid(-far)).mean())
    return normalize(network(features, edges).detach().numpy())


def metapath_embedding(points: np.ndarray, seed: int) -> np.ndarray:
    """(rows, 32) from metapath2vec (Dong, Chawla and Swami 2017).

    The graph has two kinds of node, rows and each feature's quantile bins. Walks go from a row to
    a nearest row, to one of its bins, and on to a row in that bin.
    """
    torch.manual_seed(seed)
    rows, features = points.shape
    cuts = np.quantile(points, np.arange(1, BINS) / BINS, axis=0)
    bins = (points > cuts[:, None]).sum(axis=0) + BINS * np.arange(features)
    holds = torch.tensor(np.stack([np.repeat(np.arange(rows), features), bins.ravel()]))
    links = {
        ("row", "near", "row"): torch.tensor(np.argwhere(neighbour_graph(points)).T),
        ("row", "in", "bin"): holds,
        ("bin", "of", "row"): holds.flip(0),
    }
    model = nn.MetaPath2Vec(links, WIDTH, list(links), walk_length=6, context_size=4)
    torch.nn.init.normal_(model.embedding.weight, std=0.1)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.03)
    for _ in range(EPOCHS):
        for walks in model.loader(batch_size=rows):
            _step(optimiser, model.loss(*walks))
    return normalize(model("row").detach().numpy())


def _step(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
