"""Where a model computes, in what precision, and getting packed multiplexes there."""

from functools import lru_cache

import torch
from torch import Tensor

from fluxplex.ensembles.packing import bit_of_cell
from fluxplex.errors import InputError

CPU_CELLS = 2**21


def choose_device(accelerator: str) -> torch.device:
    """The device for `auto`, `cpu` or `gpu`."""
    if accelerator not in ("auto", "cpu", "gpu"):
        raise InputError(f"accelerator must be auto, cpu or gpu, not {accelerator!r}")
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if accelerator == "gpu" and gpu is None:
        raise InputError("the accelerator is set to gpu, but torch finds none")
    return gpu if gpu is not None and accelerator != "cpu" else torch.device("cpu")


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def cells_at_once(device: torch.device) -> int:
    """How many cells of adjacency matrices to pass through a model together.

    A GPU idles on the small parts that suit a CPU, so its parts grow with its memory.
    """
    if device.type != "cuda":
        return CPU_CELLS
    return max(CPU_CELLS, torch.cuda.get_device_properties(device).total_memory // 2048)


def unpack_on_device(packed: Tensor, n_nodes: int) -> Tensor:
    """`packing.unpack` for tensors, to float32, so that only the bits cross to a GPU."""
    byte, mask = _bit_positions(n_nodes, packed.shape[-1], packed.device)
    bits = packed.gather(-1, byte.expand(*packed.shape[:-1], -1))
    return bits.bitwise_and_(mask).clamp_(max=1).float().unflatten(-1, (n_nodes, n_nodes))


@lru_cache(maxsize=4)
def _bit_positions(n_nodes: int, n_bytes: int, device: torch.device) -> tuple[Tensor, Tensor]:
    bit = torch.from_numpy(bit_of_cell(n_nodes, n_bytes)).clone().fill_diagonal_(0)
    mask = (128 >> bit % 8).fill_diagonal_(0).to(device, torch.uint8)
    return (bit // 8).flatten().to(device), mask.flatten()
