"""Training a model into a folder, from where an interrupted training stopped."""

import logging
import os
import sys
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from filelock import FileLock
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy

from fluxplex.ensembles.samples import Samples
from fluxplex.errors import InputError
from fluxplex.learn.architectures import check_options, own_code
from fluxplex.learn.device import cells_at_once, choose_device
from fluxplex.learn.journal import CHECKPOINT_FILE, AtomicCheckpoints, Journal, Report
from fluxplex.learn.module import Classifier
from fluxplex.learn.predictor import MODEL_FILE, Predictor, load_model
from fluxplex.store.atomic import staged
from fluxplex.store.formats import Format, read_json, write_json

TRAINING = Format("training", 2)

log = logging.getLogger(__name__)


def train(
    samples: Samples,
    settings: Mapping[str, Any],
    folder: Path,
    accelerator: str = "auto",
    devices: int = 1,
    report: Report | None = None,
    checksum: int | None = None,
) -> Predictor:
    """Leave `model.safetensors` and `history.csv` in `folder`, which belongs to this training.

    A finished training is kept, and an interrupted one resumed. One that is refused, or diverges,
    leaves the folder free. `report` is given each new row of the history. A caller that already
    has `samples.checksum()` saves reading them all again. An architecture that `settings` names as
    a file is run, so they must be the caller's own.
    """
    device = choose_device(accelerator)
    if settings["batch_size"] < devices:
        raise InputError(f"batch_size must be at least the number of devices, {devices}")
    check_options(settings["architecture"], settings.get("options", {}))
    code = own_code(settings["architecture"])
    sized = {
        **settings,
        "n_nodes": samples.n_nodes,
        "n_layers": samples.n_layers,
        "checksum": samples.checksum() if checksum is None else checksum,
        **({"directed": True} if samples.directed else {}),
    }
    module = Classifier(samples, sized, devices, cells_at_once(device), code)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"), _claimed(folder, sized):
        if not (folder / MODEL_FILE).exists():
            _fit(module, folder, device, devices, report)
        if not (folder / MODEL_FILE).exists():
            raise InputError(
                "the training diverged: its loss rose, or was no longer finite; "
                f"lower the model's learning_rate from {settings['learning_rate']:g}"
            )
    return load_model(folder, accelerator, code=code)


def _fit(
    module: Classifier, folder: Path, device: torch.device, devices: int, report: Report | None
) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
        trainer = pl.Trainer(
            accelerator=device.type,
            devices=devices,
            strategy=_LocalDDP(folder / ".rendezvous") if devices > 1 else "auto",
            # Not Lightning's SLURM mode: one job runs all of a training's processes.
            plugins=[LightningEnvironment(), AtomicCheckpoints()],
            callbacks=[Journal(folder, report)],
            max_epochs=module.schedule.rounds,
            accumulate_grad_batches=module.parts,
            gradient_clip_val=module.model.gradient_limit,
            use_distributed_sampler=False,
            logger=False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        trainer.fit(module, ckpt_path=_usable(folder / CHECKPOINT_FILE), weights_only=True)


@contextmanager
def _claimed(folder: Path, settings: dict[str, Any]) -> Iterator[None]:
    """Never resume, return or overwrite the work of another training, and hold no folder idly."""
    file = folder / "training.json"
    stamp = read_json(file) if file.exists() else None
    is_same = stamp is not None and TRAINING.check(stamp, file) == settings
    if not is_same and any(x != file and not x.name.startswith(".") for x in folder.iterdir()):
        raise InputError(f"{folder} holds other files or another training; choose a new folder")
    if not (folder / MODEL_FILE).exists():
        if stamp and stamp["format_version"] < TRAINING.version:  # its schedule was another
            (folder / CHECKPOINT_FILE).unlink(missing_ok=True)
        with staged(file) as draft:
            write_json(draft, TRAINING.stamp(settings))
    try:
        yield
    finally:
        if not any((folder / name).exists() for name in (MODEL_FILE, CHECKPOINT_FILE)):
            for own in (*folder.glob("epoch_*.safetensors"), file):
                own.unlink()


def _usable(checkpoint: Path) -> Path | None:
    if not checkpoint.exists():
        return None
    if zipfile.is_zipfile(checkpoint):
        with zipfile.ZipFile(checkpoint) as archive:
            if archive.testzip() is None:
                return checkpoint
    log.warning("fluxplex: %s is damaged, so the training starts again", checkpoint)
    return None


class _LocalDDP(DDPStrategy):
    """DDP whose processes meet through a file and talk over loopback, opening no outside port."""

    def __init__(self, rendezvous: Path) -> None:
        super().__init__(start_method="spawn")
        rendezvous.unlink(missing_ok=True)
        self.rendezvous = rendezvous.resolve()

    def setup_distributed(self) -> None:
        for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(variable, "lo0" if sys.platform == "darwin" else "lo")
        if self.root_device.type == "cpu":
            torch.set_num_threads(max(1, torch.get_num_threads() // self.num_processes))
        self.set_world_ranks()
        torch.distributed.init_process_group(
            self._get_process_group_backend(),
            store=torch.distributed.FileStore(str(self.rendezvous), self.world_size),
            rank=self.global_rank,
            world_size=self.world_size,
        )
        super().setup_distributed()
