"""A polynomial of a matrix B that amplifies the left end of its spectrum (Saad 1984).

Its level curves are ellipses about the real axis. So whatever lies to the left of a real number is
amplified more than that number, however large its imaginary part. One Arnoldi step then does the
work of `degree` plain ones, for one orthogonalisation.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.linalg.blas import daxpy

from fluxplex.spectral.arnoldi import Complex, Filter
from fluxplex.spectral.laplacian import Vector
from fluxplex.spectral.products import by_row_length

# The ellipses that are tried: half widths over the spectrum's width, and heights over widths.
_WIDTHS = np.array([0.5, 0.51, 0.53, 0.56, 0.6, 0.7, 0.85, 1, 1.5, 2.5])[:, None, None]
_ASPECTS = np.array([0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.3])[:, None]


class Chebyshev(NamedTuple):
    """The polynomial of the ellipses with this centre, and foci at a squared distance `focus`."""

    centre: float
    focus: float
    degree: int

    @classmethod
    def around(cls, points: Complex, left: float) -> Self:
        """The ellipse that sets `left` furthest apart from `points` of the spectrum."""
        high = 1.02 * points.real.max()
        left = min(max(left, 1e-4 * high), 0.9 * high)
        degree = int(np.clip(2 * np.sqrt(high / left), 8, 40))
        # What is close to `left` is for Arnoldi's method to sort out. Estimates lie too far inside.
        near = (high - left) * (1.5 / degree) ** 2
        points = points[(abs(points - left) > near) & (points.real > left)]
        points = np.concatenate([points.real + 1.2j * points.imag, [left + near, high]])
        widths = _WIDTHS * (high - left - near)
        centres, foci = np.broadcast_arrays(left + near + widths, widths**2 * (1 - _ASPECTS**2))
        gains = _size(left, centres, foci)[..., 0] / _size(points, centres, foci).max(axis=-1)
        return cls(centres.flat[gains.argmax()], foci.flat[gains.argmax()], degree)

    def rivals(self, values: Complex) -> int:
        """How many of `values` are amplified as much as the lowest real part among them."""
        return int((_size(values, *self[:2]) >= _size(values.real.min(), *self[:2])).sum())

    def filter(self, matrix: sparse.csr_array) -> Filter:
        identity = sparse.eye_array(matrix.shape[0], format="csr")
        doubled, order, places = by_row_length(matrix - self.centre * identity)
        doubled.data *= 2 / self.centre
        focus = self.focus / self.centre**2

        def apply(x: Vector, image: Vector) -> Vector:
            before, x = x.take(order), (image / self.centre - x).take(order)
            for _ in range(self.degree - 1):
                before, x = x, daxpy(before, doubled @ x, a=-focus)
            return x.take(places)

        return apply


def _size(points: ArrayLike, centre: ArrayLike, focus: ArrayLike) -> NDArray[np.float64]:
    """The sum of the half axes of the ellipse through each point: its gain for each degree."""
    offset = np.subtract(points, centre, dtype=complex)
    root = np.sqrt(offset**2 - focus)
    return np.maximum(abs(offset + root), abs(offset - root))
