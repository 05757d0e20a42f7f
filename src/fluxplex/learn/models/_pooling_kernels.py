"""Compiled max-pooling, and the gradients of the 5x5 convolution before it.

Images are (rows, columns, channels). Each pooled value has a `corner`, 0 to 3, of its 2x2 window
that it came from, or `DEAD` if ReLU set it to 0. Only that corner has a gradient, so about an
eighth of the convolution's outputs do, and the backward pass visits those alone. Its lists of live
outputs are filled without a branch, which could not be predicted.

NumPy has no bfloat16, so `Bits` are the integers that have the bits of floats of either width.
"""

import numpy as np
from numpy.typing import NDArray

from fluxplex.compiled import kernel
from fluxplex.learn.models._vector_sum import LANES, add_terms

SIDE = 5
DEAD = 4
VECTORS = 10  # summed at once: a filter's row over 32 channels
RUN = VECTORS * LANES
STRIP = 5_000  # floats of an image in half a strip of rows, which then stays in the L1 cache

Floats = NDArray[np.float32]
Bits = NDArray[np.signedinteger]
Corners = NDArray[np.uint8]

_compiled = kernel(nogil=True, error_model="numpy", fastmath={"reassoc"})


@_compiled
def pool(images: Bits, pooled: Bits, corners: Corners) -> None:
    """ReLU and 2x2 max-pooling of each image. Above 0, floats sort as their integers do."""
    count, side, _, filters = pooled.shape
    last = images.shape[1] - 1
    for n in range(count):
        for i in range(side):
            for j in range(side):
                below, right = min(2 * i + 1, last), min(2 * j + 1, last)
                a, b = images[n, 2 * i, 2 * j], images[n, 2 * i, right]
                c, d = images[n, below, 2 * j], images[n, below, right]
                values, corner = pooled[n, i, j], corners[n, i, j]
                for k in range(filters):
                    p, q, r = a[k], b[k], c[k]
                    values[k] = top = max(max(max(p, q), max(r, d[k])), 0)
                    at = 0 if p == top else 1 if q == top else 2 if r == top else 3
                    corner[k] = at if top else DEAD


@_compiled
def gradients_of_samples(
    images: Bits,
    corners: Corners,
    upstream: Bits,
    of_images: Bits,
    weights: Floats,
    padded: Floats,
    of_weights: Floats,
    of_bias: Floats,
) -> None:
    """The gradients for `upstream`, that of the pooled values. `of_images` may have no rows.

    `padded` is room for two images, each with a margin of two cells and some more to spare.
    """
    shift, depth = np.uint32(32 - 8 * images.itemsize), images.shape[3]
    image, of_image, given = padded[0], padded[1], np.empty(upstream.shape[1:], np.float32)
    image_bits, of_image_bits = padded.view(np.uint32)[0], padded.view(np.uint32)[1]
    for zeros in (image.ravel(), of_weights.ravel(), of_bias):
        zeros[:] = 0
    for n in range(len(images)):
        _widen(upstream[n].ravel(), given.view(np.uint32).ravel(), shift)
        for i in range(images.shape[1]):
            _widen(images[n, i].ravel(), image_bits[i + 2].ravel()[2 * depth :], shift)
        _add_weight_gradient(image, corners[n], given, of_weights, of_bias)
        if of_images.size:
            of_image.ravel()[:] = 0
            _add_image_gradient(weights, corners[n], given, of_image)
        for i in range(of_images.shape[1]):
            row, wide = of_images[n, i].ravel(), of_image_bits[i + 2].ravel()[2 * depth :]
            for j in range(len(row)):
                row[j] = np.uint32(wide[j] + (1 << shift >> 1)) >> shift  # rounds to the nearest


@_compiled
def _widen(bits: Bits, out: NDArray[np.uint32], shift: np.uint32) -> None:
    for j in range(len(bits)):
        out[j] = np.uint32(bits[j]) << shift


@_compiled
def _add_weight_gradient(
    image: Floats, corner: Corners, upstream: Floats, out: Floats, of_bias: Floats
) -> None:
    """A filter's gradient is the sum of the patches at its live outputs, each times its own.

    `image` has the convolution's margin, and `LANES` floats to spare. `out` is (5, filters,
    5 x channels), its rows lengthened to whole vectors.
    """
    side, _, filters = corner.shape
    depth, line, length = image.shape[2], image[0].size, out.shape[2]
    strip = max(1, min(STRIP // line, 200 // side))
    places = np.empty((filters, strip * side | 1), np.int32)
    factors, counts = np.empty(places.shape, np.float32), np.empty(filters, np.uintp)
    for first in range(0, side, strip):
        counts[:] = 0
        for i in range(first, min(first + strip, side)):
            for j in range(side):
                for k in range(filters):
                    at, count = corner[i, j, k], counts[k]
                    places[k, count] = (2 * i + (at >> 1)) * line + (2 * j + (at & 1)) * depth
                    factors[k, count] = upstream[i, j, k]
                    counts[k] = count + np.uintp(at != DEAD)
                for k in range(filters):
                    of_bias[k] += upstream[i, j, k] * np.float32(corner[i, j, k] != DEAD)
        if length % RUN:  # few channels: sum a vector of each of the filter's rows at once
            for start in range(0, length, LANES):
                for k in range(filters):
                    to = out, k * length + start, filters * length
                    add_terms(SIDE, to, (image, start, line), (places, factors, k, counts[k]))
            continue
        for row in range(SIDE):
            for start in range(0, length, RUN):
                for k in range(filters):
                    to = out, (row * filters + k) * length + start, LANES
                    source = image, row * line + start, LANES
                    add_terms(VECTORS, to, source, (places, factors, k, counts[k]))


@_compiled
def _add_image_gradient(weights: Floats, corner: Corners, upstream: Floats, out: Floats) -> None:
    """A patch's gradient is the sum of the filters that are live there, each times its own.

    `weights` is (5, filters, 5 x channels), with channels in 32s. `out` has the margin.
    """
    side, _, filters = corner.shape
    depth, line, length = out.shape[2], out[0].size, weights.shape[2]
    places = np.empty(((DEAD + 1) * side, filters | 1), np.int32)
    factors, counts = np.empty(places.shape, np.float32), np.empty(len(places), np.uintp)
    for i in range(side):
        counts[:] = 0
        for k in range(filters):
            for j in range(side):
                cell = np.uintp(corner[i, j, k] * side + j)
                count = counts[cell]
                places[cell, count], factors[cell, count] = k * length, upstream[i, j, k]
                counts[cell] = count + np.uintp(1)
        for row in range(SIDE):
            for start in range(0, length, RUN):
                source = weights, row * filters * length + start, LANES
                for at in range(DEAD):
                    for j in range(side):
                        cell, y, x = at * side + j, 2 * i + at // 2 + row, 2 * j + at % 2
                        to = out, y * line + x * depth + start, LANES
                        add_terms(VECTORS, to, source, (places, factors, cell, counts[cell]))
