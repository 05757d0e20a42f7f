"""A training step and inference of the paper's CNN, beside plain Lightning, on a GPU if any."""

import logging
import math
import time
import warnings
from functools import partial
from unittest import mock

import numpy as np
import pytorch_lightning as pl
import torch
from torch import nn

import fluxplex
from benchmarks.harness import Row, best_time
from fluxplex.ensembles.packing import pack
from fluxplex.ensembles.samples import Samples
from fluxplex.learn.device import cells_at_once, choose_device
from fluxplex.learn.models import build, cnn
from fluxplex.learn.module import Classifier
from fluxplex.learn.predictor import Predictor

BATCH, WARM_UP = 64, 3
DEVICE = choose_device("auto")
GPU = DEVICE.type != "cpu"
STEPS = {50: 100, 100: 100, 500: 30} if GPU else {50: 25, 100: 15}  # by N


class Plain(pl.LightningModule):
    """The same network as a tutorial would write it, on data already unpacked."""

    def __init__(self, n):
        super().__init__()
        layers, channels, side = [], 2, n
        for width in [32] + [64] * math.ceil(n / 50):
            pool = nn.MaxPool2d(2, ceil_mode=True)
            layers += [nn.Conv2d(channels, width, 5, padding=2), nn.ReLU(), pool]
            channels, side = width, math.ceil(side / 2)
        head = [nn.Flatten(), nn.Linear(64 * side**2, 1024), nn.ReLU(), nn.Linear(1024, 1)]
        self.network = nn.Sequential(*layers, *head)

    def training_step(self, batch):
        return nn.functional.binary_cross_entropy_with_logits(
            self.network(batch[0])[:, 0], batch[1]
        )

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


def dense_stack(image, layer):
    return nn.functional.max_pool2d(layer(image), 2, ceil_mode=True).relu_()


class Stopwatch(pl.Callback):
    def __init__(self):
        self.ends = []

    def on_train_batch_end(self, trainer, module, loss, batch, index):
        if (index + 1) % trainer.accumulate_grad_batches:
            return
        if GPU:
            torch.accelerator.synchronize()
        self.ends.append(time.perf_counter())


def step_time(module, steps, precision="32-true", **data):
    watch = Stopwatch()
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = pl.Trainer(
        accelerator=DEVICE.type,
        devices=1,
        precision=precision,
        max_steps=steps,
        accumulate_grad_batches=getattr(module, "parts", 1),
        callbacks=[watch],
        enable_model_summary=False,
        **quiet,
    )
    trainer.fit(module, **data)
    return np.median(np.diff(watch.ends[WARM_UP:]))


def rows(scratch):
    warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    for n, steps in STEPS.items():
        p = np.random.default_rng(0).random((BATCH * (steps + 2), 2))
        adjacency = fluxplex.sample_multiplexes(n, p, seed=0)
        gaps = fluxplex.spectral_gaps(adjacency)
        samples = Samples(n, [pack(adjacency)], gaps, fluxplex.superdiffusive(gaps))
        settings = {"architecture": "cnn", "n_nodes": n, "n_layers": 2, "seed": 0, "epochs": 10}
        settings |= {"batch_size": BATCH, "learning_rate": 1e-3, "validation_share": 0.01}
        module, plain = Classifier(samples, settings, cells=cells_at_once(DEVICE)), Plain(n)
        images, labels = torch.tensor(adjacency).float(), torch.tensor(samples.labels).float()
        loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(images, labels), BATCH)
        peer = step_time(plain, steps, train_dataloaders=loader)
        case = f"N={n}, batch of {BATCH}"
        seconds = step_time(module, steps)
        yield Row("CNN training step", "library", case, seconds, "plain Lightning", peer)
        if GPU:  # the peer at its best: bfloat16, and every batch already on the GPU
            ready = [[part.to(DEVICE) for part in batch] for batch in loader]
            tuned = Plain(n).to(memory_format=torch.channels_last)
            best = step_time(tuned, steps, "bf16-mixed", train_dataloaders=iter(ready))
            yield Row("CNN training step", "library", case, seconds, "tuned Lightning", best)
        else:  # the same step with torch's own pooling and backward pass
            with mock.patch.object(cnn, "pooled_convolution", dense_stack):
                dense = step_time(Classifier(samples, settings), steps)
            yield Row("CNN training step", "library", case, seconds, "ours, all dense", dense)
        full = Classifier(samples, settings, cells=cells_at_once(DEVICE))
        full.model.mixed_precision = False  # as on hardware without bfloat16
        seconds = step_time(full, steps // 2)
        yield Row("CNN step in float32", "library", case, seconds, "plain Lightning", peer)
        count = 1024 if GPU else 256
        yield inference(module, plain, adjacency[:count], images[:count])
    yield from graph_network()


def graph_network():
    """Its time does not depend on its weights."""
    settings = {"architecture": "gnn", "n_nodes": 50, "n_layers": 2, "seed": 0}
    model, times = Predictor(build(settings), settings, DEVICE), []
    for n, count in ((50, 2000), (500, 40)):
        adjacency = fluxplex.sample_multiplexes(n, np.random.default_rng(0).random((count, 2)), 0)
        ours, exact = (
            best_time(partial(f, adjacency)) / count
            for f in (model.probability, fluxplex.spectral_gaps)
        )
        growth, times = ours / times[0] if times else None, [ours]
        yield Row(
            "gnn inference",
            "library",
            f"a sample, N={n}",
            ours,
            "the exact solver",
            exact,
            growth=growth,
        )


def inference(module, plain, adjacency, images):
    model = Predictor(module.model, module.settings, DEVICE)
    seconds = best_time(lambda: model.probability(adjacency)) / len(adjacency)
    network, parts = plain.network.to(DEVICE), images.split(BATCH)
    with torch.no_grad():
        peer = best_time(lambda: torch.cat([network(part.to(DEVICE)) for part in parts]).cpu())
    case = f"a sample, N={images.shape[-1]}"
    return Row("CNN inference", "library", case, seconds, "plain torch", peer / len(images))
