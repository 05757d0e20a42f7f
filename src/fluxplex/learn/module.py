"""The Lightning module that trains any architecture on packed samples."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor

from fluxplex.ensembles.own_code import run_file
from fluxplex.ensembles.packing import batches
from fluxplex.ensembles.samples import Samples
from fluxplex.learn.device import CPU_CELLS, unpack_on_device
from fluxplex.learn.models import build
from fluxplex.learn.predictor import mixed_precision
from fluxplex.learn.schedule import Rows, Schedule

MAX_CALIBRATION = 50_000  # samples

Batch = tuple[Tensor, Tensor, Tensor]  # packed multiplexes, labels, gaps


class Classifier(pl.LightningModule):
    """One-cycle Adam. A Lightning "epoch" is one round of the `Schedule`."""

    def __init__(
        self,
        samples: Samples,
        settings: Mapping[str, Any],
        devices: int = 1,
        cells: int = CPU_CELLS,
        code: Path | None = None,
    ) -> None:
        super().__init__()
        self.samples, self.settings, self.code = samples, settings, code
        self.schedule = Schedule(samples.labels, settings)
        self.model = build(settings, code)
        self.model.cells = cells
        self.limit = self.model.batch_limit(samples.n_nodes, samples.n_layers)
        # A batch that is too large for memory passes in parts, whose gradients add up.
        self.parts = math.ceil(settings["batch_size"] // devices / self.limit)
        self.loss_sum: Tensor | float = 0.0

    def __getstate__(self) -> dict[str, Any]:
        """Another training process must run the user's code before it can take in their classes."""
        return {"own_module": _OwnCode(self.code) if self.code else None, **super().__getstate__()}

    def configure_optimizers(self) -> Any:
        rate, l2 = self.settings["learning_rate"], self.settings.get("l2", 0)
        adam = torch.optim.Adam(self.parameters(), rate, weight_decay=l2, fused=True)
        steps = max(20, self.schedule.rounds * self.schedule.steps_per_round)  # two to rise in
        cycle = torch.optim.lr_scheduler.OneCycleLR(
            adam, rate, steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
        )
        return {"optimizer": adam, "lr_scheduler": {"scheduler": cycle, "interval": "step"}}

    def train_dataloader(self) -> "_Round":
        return _Round(self)

    def on_train_epoch_start(self) -> None:
        stream = [self.settings["seed"], 3, self.current_epoch, self.global_rank]
        torch.manual_seed(np.random.default_rng(stream).integers(2**63))  # for dropout
        self.loss_sum = 0.0

    def training_step(self, batch: Batch) -> Tensor:
        loss, _ = self._score(batch)
        loss = loss * len(batch[1]) / self.schedule.batch_size  # its share of the whole batch
        self.loss_sum += loss.detach()
        return loss * self.parts * self.trainer.world_size  # Lightning and DDP divide by these

    @torch.no_grad()
    def round_metrics(self) -> dict[str, float]:
        """Losses and validation accuracy, over all processes, with each sample counted once."""
        rows = self.schedule.validation[self.global_rank :: self.trainer.world_size]
        sums = torch.zeros(4, device=self.device)
        sums[0] = self.loss_sum / self.schedule.steps_per_round
        self.model.eval()
        for part in batches(len(rows), 1, self.limit):
            batch = self.transfer_batch_to_device(self.batch(rows[part]), self.device, 0)
            loss, logits = self._score(batch)
            sums[1] += loss * len(logits)
            sums[2] += ((logits >= 0) == batch[1]).sum()
            sums[3] += len(logits)
        self.model.train()
        train_loss, loss_sum, correct, count = self.trainer.strategy.reduce(
            sums, reduce_op="sum"
        ).tolist()
        return {
            "train_loss": train_loss,
            "validation_loss": loss_sum / count,
            "validation_accuracy": correct / count,
            "validation_samples": round(count),
        }

    @torch.no_grad()
    def calibrated(self, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """`weights` after the architecture's calibration, if it has one."""
        self.model.eval().load_state_dict(weights)
        rows, n_nodes = self.schedule.training[:MAX_CALIBRATION], self.samples.n_nodes
        stream = (self.batch(rows[part]) for part in batches(len(rows), 1, self.limit))
        self.model.calibrate(
            (unpack_on_device(packed.to(self.device), n_nodes), labels.to(self.device))
            for packed, labels, _ in stream
        )
        return self.model.state_dict()

    def batch(self, rows: Rows) -> Batch:
        labels, gaps = self.samples.labels[rows], self.samples.gaps[rows]
        packed = torch.from_numpy(self.samples.take(rows))
        return packed, torch.from_numpy(labels).float(), torch.from_numpy(gaps).float()

    def _score(self, batch: Batch) -> tuple[Tensor, Tensor]:
        packed, labels, gaps = batch
        with mixed_precision(self.model, self.device):
            return self.model.loss(unpack_on_device(packed, self.samples.n_nodes), labels, gaps)


class _OwnCode:
    def __init__(self, file: Path) -> None:
        self.file = file

    def __reduce__(self) -> tuple[Any, ...]:
        return run_file, (self.file,)


class _Round:
    """This process's part of each batch of the round that the trainer has reached."""

    def __init__(self, module: Classifier) -> None:
        self.module = module

    def __len__(self) -> int:
        return self.module.schedule.steps_per_round * self.module.parts

    def __iter__(self) -> Iterator[Batch]:
        module = self.module
        for rows in module.schedule.batches(module.current_epoch):
            own = rows[module.global_rank :: module.trainer.world_size]
            yield from map(module.batch, np.array_split(own, module.parts))
