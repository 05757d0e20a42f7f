"""What a cell is expected to be, and how far a sound one may differ from that.

It is the mean of the nearest reference rows, corrected by a Gaussian regression on how the row's
other trusted cells differ from that mean. All arrays are z-scores of the m kept features.
"""

from typing import NamedTuple

import numpy as np

from fluxplex.fluid.components import principal_axes
from fluxplex.fluid.neighbours import cheapest, links

SEARCH_DIRECTIONS = 32  # principal components in which neighbours are sought
FACTORS = 48  # of the covariance of a row's differences from its neighbours
SOLVER_STEPS = 8  # of conjugate gradients
FREEDOM = 6  # of the Student's t that a sound cell's error follows
T_PEAK, T_MEDIAN, T_70 = 0.383, 0.72, 1.13  # its density at 0, and two quantiles of |t|


class Reference(NamedTuple):
    """Complete rows, and their leading principal components."""

    rows: np.ndarray  # (r, m)
    root_weights: np.ndarray  # (m,) √w_l
    axes: np.ndarray  # (m, directions) of the weighted rows
    neighbours: int

    @classmethod
    def of(cls, rows: np.ndarray, weights: np.ndarray, neighbours: int) -> "Reference":
        axes = principal_axes(rows * np.sqrt(weights), SEARCH_DIRECTIONS)[1]
        return cls(rows, np.sqrt(weights), axes, min(neighbours, max(1, len(rows) // 5)))


class LocalMeans:
    """Finds the reference rows y with the least Σ_l K_il (x_il − y_l)², and takes their mean."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        scores = reference.rows * reference.root_weights @ reference.axes
        self._targets = np.vstack(
            [-2 * scores.T, (scores**2).sum(axis=1), -((reference.axes @ scores.T) ** 2)]
        )

    def __call__(self, z: np.ndarray, trusted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (rows, m) means, and the neighbours but the nearest, which may be the row itself."""
        rows, root_weights, axes, count = self._reference
        scores = np.where(trusted, z, 0) * root_weights @ axes
        sources = np.hstack([scores, np.ones((len(z), 1), "f4")])
        found = np.empty((len(z), min(count + 1, len(rows))), np.int32)
        whole = trusted.all(axis=1)  # these need no correction for the cells that they lack
        found[whole] = cheapest(sources[whole], self._targets[: sources.shape[1]], count + 1)
        lacking = np.hstack([sources[~whole], ~trusted[~whole]])
        found[~whole] = cheapest(lacking, self._targets, count + 1)
        found = found[:, -count:]
        return links(found, np.full(found.shape, 1 / count, "f4"), len(rows)) @ rows, found


class Precision(NamedTuple):
    """The inverse of a factor model's covariance: diag(unique) − factors factorsᵀ (Woodbury)."""

    unique: np.ndarray  # (m,)
    factors: np.ndarray  # (m, factors)

    @classmethod
    def of(cls, offsets: np.ndarray, ridge: np.ndarray) -> "Precision":
        """Of the scatter of (rows, m) offsets, with the (m,) ridge added to its diagonal."""
        scale = np.sqrt((offsets**2).mean(axis=0) + ridge).astype("f4")
        variances, axes = principal_axes(offsets / scale, FACTORS)
        loadings = scale[:, None] * axes * np.sqrt(variances)
        unique = 1 / np.maximum(scale**2 - (loadings**2).sum(axis=1), ridge)
        inner = np.eye(len(variances)) + loadings.T * unique @ loadings
        factors = np.linalg.solve(np.linalg.cholesky(inner), loadings.T * unique).T
        return cls(unique.astype("f4"), np.ascontiguousarray(factors, "f4"))

    def times(self, x: np.ndarray) -> np.ndarray:
        return x * self.unique - x @ self.factors @ self.factors.T

    @property
    def diagonal(self) -> np.ndarray:
        return np.maximum(self.unique - np.vecdot(self.factors, self.factors), 1e-6 * self.unique)

    def complete(self, offsets: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Replace the unknown offsets by their conditional means, by conjugate gradients."""
        offsets = np.where(known, offsets, 0)
        unknown = (~known).sum(axis=1)
        rows, diagonal = np.flatnonzero(unknown), self.diagonal
        free, x = (~known[rows]).astype("f4"), offsets[rows]
        residual = -self.times(x) * free
        direction, before = np.zeros_like(x), np.ones((len(x), 1), "f4")
        for step in range(min(SOLVER_STEPS, unknown.max(initial=0))):
            scaled = residual / diagonal
            now = np.vecdot(residual, scaled)[:, None]
            direction = scaled + now / (before + 1e-12) * direction
            image = self.times(direction) * free
            length = now / (np.vecdot(direction, image)[:, None] + 1e-12)
            x += length * direction
            residual -= length * image
            offsets[rows] = x
            going = unknown[rows] > step + 1  # as many steps as unknowns give the exact answer
            rows, free, x, residual, direction, before = (
                part[going] for part in (rows, free, x, residual, direction, now)
            )
        return offsets

    def errors(self, offsets: np.ndarray, complete: np.ndarray) -> np.ndarray:
        """How far each cell is from its value as expected from the row's other trusted cells."""
        return abs(offsets - complete + self.times(complete) / self.diagonal)


def soundness(errors: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """The density of each error if its cell is sound. A row that is odd all over gets more room."""
    errors = errors / tolerance
    # Four usual errors go into each row's median, which steadies it where there are few cells.
    ordered = np.sort(np.hstack([errors, np.full((len(errors), 4), T_MEDIAN, "f4")]))
    middle = (4 + np.isfinite(errors).sum(axis=1)) // 2  # gaps sort last
    room = np.maximum(ordered[np.arange(len(errors)), middle] / T_MEDIAN, 1)[:, None]
    kernel = 1 / (1 + (errors / room) ** 2 / FREEDOM)
    density = kernel * kernel * kernel * np.sqrt(kernel)  # to the power of (FREEDOM + 1) / 2
    return np.fmax(density * (T_PEAK / tolerance) / room, 0)
