"""What a training writes as it goes: progress, history, checkpoints and the model to keep."""

import io
import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.io import TorchCheckpointIO
from torch import Tensor

from fluxplex.learn.history import write_history
from fluxplex.learn.module import Classifier
from fluxplex.learn.predictor import MODEL_FILE, save_model
from fluxplex.progress import progress_bar
from fluxplex.store.atomic import staged

CHECKPOINT_FILE = "resume.ckpt"

Report = Callable[[Mapping[str, float]], None]

log = logging.getLogger(__name__)


class Journal(pl.Callback):
    """Keeps the weights of the round with the lowest validation loss, unless training diverges."""

    def __init__(self, folder: Path, report: Report | None) -> None:
        self.folder, self.report = folder, report
        self.history: list[dict[str, float]] = []
        self.best: dict[str, Tensor] = {}
        self.untrained = math.inf  # the validation loss of the first weights

    def state_dict(self) -> dict[str, Any]:
        return {"history": self.history, "best": self.best, "untrained": self.untrained}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history, self.best = state_dict["history"], state_dict["best"]
        self.untrained = state_dict["untrained"]
        log.info("resuming after round %d", len(self.history))

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        schedule = cast(Classifier, pl_module).schedule
        total = schedule.rounds * schedule.steps_per_round
        hidden = not trainer.is_global_zero
        self.bar = progress_bar(
            "training", total, "step", initial=trainer.global_step, disable=hidden
        )
        self.started = time.perf_counter() - (self.history[-1]["seconds"] if self.history else 0)
        if not self.history:
            self.untrained = cast(Classifier, pl_module).round_metrics()["validation_loss"]
        for row in self.history:
            self._report(trainer, row)

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any, **__: Any) -> None:
        self.bar.update(trainer.global_step - self.bar.n)

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        module = cast(Classifier, pl_module)
        epoch = (trainer.current_epoch + 1) / module.schedule.rounds_per_epoch
        row = {"step": trainer.global_step, "epoch": epoch, **module.round_metrics()}
        row["seconds"] = time.perf_counter() - self.started
        if not math.isfinite(row["validation_loss"]):
            self.history.append(row)
            trainer.should_stop = True
            return
        weights = {name: value.cpu().clone() for name, value in module.model.state_dict().items()}
        if all(row["validation_loss"] < earlier["validation_loss"] for earlier in self.history):
            self.best = weights
        self.history.append(row)
        if module.settings.get("snapshots") and epoch.is_integer() and trainer.is_global_zero:
            save_model(self.folder / f"epoch_{epoch:04.0f}.safetensors", weights, module.settings)
        trainer.save_checkpoint(self.folder / CHECKPOINT_FILE, weights_only=False)
        self.bar.set_postfix_str(f"validation accuracy {row['validation_accuracy']:.2%}", False)
        log.info("%s", row)
        self._report(trainer, row)

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self.bar.close()

    def on_fit_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        """Also reached by a run that resumes from the last round, and so trains no more."""
        if not trainer.is_global_zero:
            return
        module = cast(Classifier, pl_module).to(trainer.strategy.root_device)
        samples_a_round = module.schedule.steps_per_round * module.schedule.batch_size
        if not diverged(self.history, self.untrained, samples_a_round):
            weights = module.calibrated(self.best)
            write_history(self.folder, self.history)
            # The model comes last: its presence says that the training is complete.
            save_model(self.folder / MODEL_FILE, weights, module.settings)
        (self.folder / CHECKPOINT_FILE).unlink(missing_ok=True)

    def _report(self, trainer: pl.Trainer, row: Mapping[str, float]) -> None:
        if self.report and trainer.is_global_zero:
            self.report(row)


def diverged(
    history: Sequence[Mapping[str, float]], untrained: float, samples_a_round: int
) -> bool:
    """Whether the last losses are not finite, or both well above where they once were.

    That is above the `untrained` loss, or twice their lowest if rounds are large enough to tell.
    Overfitting raises the validation loss alone.
    """

    def has_risen(key: str) -> bool:
        lowest = min(row[key] for row in history) if samples_a_round >= 1_000 else math.inf
        return history[-1][key] > min(untrained + 0.2 * abs(untrained), lowest + abs(lowest))

    is_finite = math.isfinite(history[-1]["validation_loss"])
    return not is_finite or (has_risen("train_loss") and has_risen("validation_loss"))


class AtomicCheckpoints(TorchCheckpointIO):
    """A kill or a full disk leaves the previous checkpoint whole."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, *_: Any, **__: Any) -> None:
        content = io.BytesIO()
        torch.save(checkpoint, content)
        with staged(path) as draft:
            draft.write_bytes(content.getbuffer())
