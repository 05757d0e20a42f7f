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

from fluxplex.ensembles.packing import as_adjacency, batches, pack
from fluxplex.ensembles.samples import Samples
from fluxplex.errors import InputError
from fluxplex.learn.device import cells_at_once, choose_device, has_bf16, unpack_on_device
from fluxplex.learn.models import Architecture, build
from fluxplex.store.atomic import staged
from fluxplex.store.formats import Format, reading

MODEL = Format("model", 1)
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
        stack = as_adjacency(adjacency)
        parts = self._batches(len(stack), stack.shape[2], stack.shape[1])
        found = [self._predict(pack(stack[part]), stack.shape[2]) for part in parts]
        return np.concatenate([np.empty(0), *found])

    def stream(self, samples: Samples, rows: NDArray[np.intp]) -> Iterator[NDArray[np.float64]]:
        """The probabilities of stored samples, a batch at a time."""
        for part in self._batches(len(rows), samples.n_nodes, samples.n_layers):
            yield self._predict(samples.take(rows[part]), samples.n_nodes)

    def _batches(self, count: int, n_nodes: int, n_layers: int) -> Iterator[slice]:
        self.check(n_nodes, n_layers)
        return batches(count, 1, self.model.batch_limit(n_nodes, n_layers))

    def _predict(self, packed: NDArray[np.uint8], n_nodes: int) -> NDArray[np.float64]:
        with torch.no_grad(), mixed_precision(self.model, self.device):
            logits = self.model(unpack_on_device(torch.from_numpy(packed).to(self.device), n_nodes))
        return logits.cpu().double().sigmoid().numpy()


def mixed_precision(model: Architecture, device: torch.device) -> torch.autocast:
    """bfloat16 products where both the model and the hardware take them."""
    return torch.autocast(device.type, torch.bfloat16, model.mixed_precision and has_bf16(device))


def save_model(path: Path, weights: Mapping[str, Tensor], settings: Mapping[str, Any]) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    metadata = {"fluxplex": json.dumps(MODEL.stamp(settings))}
    with staged(path) as draft:
        draft.write_bytes(safetensors.torch.save(tensors, metadata))


def load_model(path: str | Path, accelerator: str = "auto") -> Predictor:
    """Load a result folder's model, or a model file. It holds numbers and JSON, never code."""
    file = Path(path, MODEL_FILE) if Path(path).is_dir() else Path(path)
    with reading(file, safetensors.SafetensorError, RuntimeError, TypeError):
        with safetensors.safe_open(file, "pt") as stored:
            settings = MODEL.check(json.loads(stored.metadata()["fluxplex"]), file)
        model = build(settings)
        model.load_state_dict(safetensors.torch.load_file(file))
    return Predictor(model, settings, choose_device(accelerator))
