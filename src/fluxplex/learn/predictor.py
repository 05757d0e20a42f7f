"""A trained model: its file, and its predictions."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from fluxplex.ensembles.packing import as_stack, batches, check_simple
from fluxplex.ensembles.samples import Samples
from fluxplex.errors import InputError
from fluxplex.learn.device import cells_at_once, choose_device, has_bf16, unpack_on_device
from fluxplex.learn.models import Architecture, build
from fluxplex.store.atomic import staged
from fluxplex.store.formats import Format, reading

MODEL = Format("model", 2)
MODEL_FILE = "model.safetensors"
MAX_CELLS = 3 * 10**8  # of one multiplex's dense matrices: 10,000 nodes in three layers


class Predictor:
    """A trained model. `settings` says how it was trained, and on what."""

    def __init__(self, model: Architecture, settings: dict[str, Any], device: torch.device) -> None:
        self.model, self.settings, self.device = model.to(device).eval(), settings, device
        model.cells = cells_at_once(device)

    def check(self, n_nodes: int, n_layers: int) -> None:
        """Raise InputError if the model cannot take multiplexes of this size."""
        nodes, layers = self.settings["n_nodes"], self.settings["n_layers"]
        given = f"{n_nodes:,} nodes in {n_layers} layers"
        if not self.model.any_size and (n_nodes, n_layers) != (nodes, layers):
            raise InputError(
                f"this {self.settings['architecture']} model takes exactly {nodes} nodes in "
                f"{layers} layers, not {given}; a gnn takes any size"
            )
        if n_layers * n_nodes**2 > MAX_CELLS:
            raise InputError(
                f"models work on dense matrices, of at most {MAX_CELLS:,} cells in all; "
                f"{given} make {n_layers * n_nodes**2:,}"
            )

    def probability(self, adjacency: ArrayLike) -> NDArray[np.float64]:
        """The probability of super-diffusion (samples,) for (samples, layers, N, N) of 0 and 1."""
        stack = as_stack(adjacency)
        parts = self._batches(len(stack), stack.shape[2], stack.shape[1])
        found = [self._predict(self._checked(stack[part])) for part in parts]
        return np.concatenate([np.empty(0), *found])

    def stream(self, samples: Samples, rows: NDArray[np.intp]) -> Iterator[NDArray[np.float64]]:
        """The probabilities of stored samples, a batch at a time."""
        for part in self._batches(len(rows), samples.n_nodes, samples.n_layers):
            packed = torch.from_numpy(samples.take(rows[part])).to(self.device)
            yield self._predict(unpack_on_device(packed, samples.n_nodes))

    def _checked(self, block: NDArray) -> Tensor:
        """On the device, as float32. A GPU is sent the cells as they are, and checks them."""
        kind = block.dtype if block.dtype in (bool, np.uint8, np.float32) else np.dtype(float)
        block = np.require(block, kind, ["C", "W"])
        cells = torch.from_numpy(block).to(self.device)
        check_simple(block if cells.is_cpu else cells, self.model.directed)
        return cells.to(torch.float32, copy=True)  # a model may write into its input

    def _batches(self, count: int, n_nodes: int, n_layers: int) -> Iterator[slice]:
        self.check(n_nodes, n_layers)
        return batches(count, 1, self.model.batch_limit(n_nodes, n_layers))

    def _predict(self, adjacency: Tensor) -> NDArray[np.float64]:
        with torch.no_grad(), mixed_precision(self.model, self.device):
            logits = self.model(adjacency)
        return logits.cpu().double().sigmoid().numpy()


def mixed_precision(model: Architecture, device: torch.device) -> torch.autocast:
    """bfloat16 products where both the model and the hardware take them."""
    return torch.autocast(device.type, torch.bfloat16, model.mixed_precision and has_bf16(device))


def save_model(path: Path, weights: Mapping[str, Tensor], settings: Mapping[str, Any]) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    metadata = {"fluxplex": json.dumps(MODEL.stamp(settings))}
    with staged(path) as draft:
        draft.write_bytes(safetensors.torch.save(tensors, metadata))


def load_model(
    path: str | Path, accelerator: str = "auto", *, code: str | Path | None = None
) -> Predictor:
    """Load a result folder's model, or a model file. It holds numbers and JSON, never code.

    A model of your own architecture needs `code`, the Python file that defines it, which is run.
    """
    file = Path(path, MODEL_FILE) if Path(path).is_dir() else Path(path)
    with reading(file, safetensors.SafetensorError, RuntimeError, TypeError):
        with safetensors.safe_open(file, "pt") as stored:
            stamp = json.loads(stored.metadata()["fluxplex"])
        settings, weights = MODEL.check(stamp, file), safetensors.torch.load_file(file)
        is_first_gnn = (stamp["format_version"], settings["architecture"]) == (1, "gnn")
        model = build(settings, code, "_gnn_1" if is_first_gnn else "")
        shapes = [
            {name: x.shape for name, x in own.items()} for own in (weights, model.state_dict())
        ]
        if code and shapes[0] != shapes[1]:
            raise InputError(f"{file}: its weights do not fit the Model in {code}")
        model.load_state_dict(weights)
    return Predictor(model, settings, choose_device(accelerator))
