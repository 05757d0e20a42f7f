"""A 5x5 convolution, ReLU and 2x2 max-pooling as one step, with a sparse backward pass on a CPU."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import conv2d, max_pool2d

from fluxplex.learn.models._pooling_kernels import LANES, RUN, SIDE, gradients_of_samples, pool
from fluxplex.learn.models._threads import in_shares

_AS_INTEGERS = {torch.float32: torch.int32, torch.bfloat16: torch.int16}


def pooled_convolution(image: Tensor, layer: Any) -> Tensor:
    """(samples, channels, side, side) -> (samples, filters, ⌈side / 2⌉, ⌈side / 2⌉)."""
    fits = not image.requires_grad or SIDE * layer.in_channels % RUN == 0
    if image.is_cpu and image.dtype in _AS_INTEGERS and fits:
        return _OnCPU.apply(image, layer.weight, layer.bias)
    # ReLU commutes with max-pooling, and after it has a quarter of the work.
    return max_pool2d(layer(image), 2, ceil_mode=True).relu_()


class _OnCPU(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, image: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        full = conv2d(image, weight, bias, padding=2)
        side = (full.shape[2] + 1) // 2
        pooled = full.new_empty(len(full), side, side, len(weight)).permute(0, 3, 1, 2)
        corner = torch.empty(len(full), side, side, len(weight), dtype=torch.uint8)
        arrays = _bits(full), _bits(pooled), corner.numpy()
        in_shares(lambda rows: pool(*(x[rows] for x in arrays)), len(full))
        context.save_for_backward(image.to(full.dtype), weight, corner)
        return pooled

    @staticmethod
    @once_differentiable
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, Tensor, Tensor]:
        image, weight, corner = context.saved_tensors
        (count, depth, side, _), filters = image.shape, len(weight)
        wanted, length = context.needs_input_grad[0], SIDE * depth
        weights = weight.detach().permute(2, 0, 3, 1).reshape(SIDE, filters, length).contiguous()
        of_image = image.new_empty(count, side * wanted, side, depth).permute(0, 3, 1, 2)
        by_sample = _bits(image), corner.numpy(), _bits(upstream), _bits(of_image)

        def gradients(rows: slice) -> tuple[Tensor, Tensor]:
            # torch aligns its memory to whole vectors, as NumPy and Numba do not.
            padded = torch.empty(2, side + 6, side + 5, depth)
            sums = torch.empty(SIDE, filters, length + -length % LANES), torch.empty(filters)
            gradients_of_samples(
                *(x[rows] for x in by_sample), *(x.numpy() for x in (weights, padded, *sums))
            )
            return sums

        parts = zip(*in_shares(gradients, count), strict=True)
        of_weights, of_bias = (torch.stack(part).sum(0) for part in parts)
        of_weight = of_weights[..., :length].unflatten(2, (SIDE, depth)).permute(1, 3, 0, 2)
        return of_image if wanted else None, of_weight, of_bias


def _bits(images: Tensor) -> np.ndarray:
    """Channels last, as integers. This copies nothing if the channels are last in memory."""
    return images.detach().permute(0, 2, 3, 1).contiguous().view(_AS_INTEGERS[images.dtype]).numpy()
