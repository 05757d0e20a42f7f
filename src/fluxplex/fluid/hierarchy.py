"""Nested levels around one cut, each as like the best cut of its size as nesting allows."""

import numpy as np


def nested_levels(labels: np.ndarray, guides: np.ndarray) -> np.ndarray:
    """(levels, nodes): communities of `labels` merged or split, to as many as each guide has.

    Args:
        guides: (levels, nodes) cuts into ever more parts, one into as many as `labels` has.
    """
    levels, counts = np.empty_like(guides), guides.max(axis=1) + 1
    start = int(np.searchsorted(counts, labels.max() + 1))
    levels[start] = labels
    for level in reversed(range(start)):
        levels[level] = _merged(levels[level + 1], guides[level])
    for level in range(start + 1, len(guides)):
        levels[level] = _split(levels[level - 1], guides[level])
    return levels


def _merged(labels: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """Merge the two communities whose nodes are likeliest to share a part of the guide."""
    table, owner = contingency(labels, guide), np.arange(labels.max() + 1)
    while len(table) > table.shape[1]:
        shares = table / table.sum(axis=1, keepdims=True)
        first, second = divmod(int(np.triu(1 + shares @ shares.T, 1).argmax()), len(table))
        table[first] += table[second]
        table = np.delete(table, second, axis=0)
        owner = np.where(owner == second, first, owner - (owner > second))
    return owner[labels]


def _split(labels: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """Split off what a community shares with a part of the guide that is not its main one."""
    table, split = contingency(labels, guide), labels.copy()
    claims = table**2 / table.sum(axis=0)
    claims[np.arange(len(table)), table.argmax(axis=1)] = 0
    strongest = np.argsort(-claims, axis=None, kind="stable")[: table.shape[1] - len(table)]
    for new, place in enumerate(strongest, len(table)):
        community, part = divmod(int(place), table.shape[1])
        split[(labels == community) & (guide == part)] = new
    return split


def contingency(labels: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """The number of nodes that each part of one cut shares with each of another."""
    rows, columns = labels.max() + 1, guide.max() + 1
    return np.bincount(labels * columns + guide, minlength=rows * columns).reshape(rows, columns)
