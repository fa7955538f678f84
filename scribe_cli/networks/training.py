"""The one training loop of every network."""

import copy
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from ..formats.files import replacing
from .devices import mixed_precision
from .schedule import Schedule

# Under `cosine` the rate warms up, since large first steps would throw the weights far off.
_WARM_UP_START = 0.1  # the share of the full rate at which it starts
_WARM_UP_LENGTH = 0.08  # the share of all training over which it would rise from 0 to the full rate

_SEEDS_APART = 100_003  # more than any number of epochs, so that two seeds never share the seed of an epoch
_SMALLEST_BATCH = 2  # batch normalisation cannot work on one sample

_Weights = dict[str, Tensor]


@dataclass
class History:
    """How far training has come. A checkpoint stores it under these names.

    Attributes:
        epochs: The number that are finished.
        batch: The size of a batch, which is less than the schedule's if memory ran out.
        loss: The mean loss of the last epoch.
        best: The highest score on the held-out samples so far.
        best_epoch: The epoch that reached it, counted from 1.
        halvings: How often that score has stood still for a whole period, which halves the rate under `plateau`.
    """

    epochs: int = 0
    batch: int = 0
    loss: float = math.nan
    best: float = -math.inf
    best_epoch: int = 0
    halvings: int = 0

    @property
    def epochs_without_gain(self) -> int:
        return self.epochs - self.best_epoch


def train(
    model: nn.Module,
    loss: Callable[[Tensor], Tensor],
    count: int,
    schedule: Schedule,
    *,
    seed: int = 0,
    held_out: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
    report: Callable[[History], None] = lambda _: None,
) -> History:
    """Train `model` in place on `count` samples, and leave it ready to predict.

    Args:
        loss: Gives the mean loss of the samples with some indices.
        held_out: Scores the model after each epoch, higher being better. The weights of the best epoch are kept.
        checkpoint: A file that is written after each epoch and removed at the end. Training that was interrupted
            goes on from it to the result that it would have had.
        report: Is called after each epoch.
    """
    optimiser = _optimiser(model, schedule)
    history = History(batch=schedule.batch)
    best_weights = None
    if checkpoint and checkpoint.exists():
        history, best_weights = _load_checkpoint(checkpoint, model, optimiser)

    while history.epochs < schedule.epochs:
        if held_out and schedule.patience and history.epochs_without_gain >= schedule.patience:
            break
        # Each epoch has a seed of its own, so that a checkpoint need not hold the state of the generator.
        torch.manual_seed(seed * _SEEDS_APART + history.epochs)
        _train_epoch(model, optimiser, loss, count, schedule, history)
        if held_out:
            score = held_out()
            if score > history.best:
                history.best = score
                history.best_epoch = history.epochs
                best_weights = copy.deepcopy(model.state_dict())
            elif history.epochs_without_gain % schedule.period == 0:
                history.halvings += 1
        if checkpoint:
            _save_checkpoint(checkpoint, model, optimiser, history, best_weights)
        report(history)

    if best_weights is not None:
        model.load_state_dict(best_weights)
    model.eval()
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    return history


def _device_of(model: nn.Module) -> torch.device:
    return next(model.parameters()).device


def _optimiser(model: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    """The schedule's optimiser, for the weights that are not frozen. Its rate is set before each step."""
    optimiser_class = torch.optim.AdamW if schedule.optimiser == "adamw" else torch.optim.Adam
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    return optimiser_class(trainable, weight_decay=schedule.weight_decay, fused=_device_of(model).type != "mps")


def _train_epoch(
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    loss: Callable[[Tensor], Tensor],
    count: int,
    schedule: Schedule,
    history: History,
) -> None:
    """Learn from every sample once, in a random order, and bring `history` up to date.

    A batch that does not fit in memory is tried again at half the size, which then stays.
    """
    device = _device_of(model)
    model.train()
    order = torch.randperm(count).to(device)
    total_loss = torch.zeros((), device=device)  # on the device, so that no step has to wait for its value
    done = 0
    while done < count:
        for group in optimiser.param_groups:
            group["lr"] = _learning_rate(schedule, history, share_of_epoch=done / count)
        # The last batch is filled from the one before it, since batch statistics need its full size.
        start = max(0, min(done, count - history.batch))
        batch = order[start : done + history.batch]
        optimiser.zero_grad()
        try:
            with mixed_precision(device):
                batch_loss = loss(batch)
            batch_loss.backward()
        except torch.OutOfMemoryError:
            if history.batch <= _SMALLEST_BATCH:
                raise
            history.batch //= 2
            continue
        optimiser.step()
        total_loss += batch_loss.detach() * len(batch)
        done += history.batch
    model.eval()
    history.epochs += 1
    history.loss = float(total_loss) / count


def _learning_rate(schedule: Schedule, history: History, share_of_epoch: float) -> float:
    """The rate when so much of the current epoch is done."""
    if schedule.decay == "cosine":
        progress = (history.epochs + share_of_epoch) / schedule.epochs
        warmth = min(_WARM_UP_START + progress / _WARM_UP_LENGTH, 1)
        return schedule.learning_rate * warmth * (1 + math.cos(math.pi * progress)) / 2
    halvings = history.epochs // schedule.period if schedule.decay == "step" else history.halvings
    return schedule.learning_rate / 2.0**halvings


def _save_checkpoint(
    file: Path, model: nn.Module, optimiser: torch.optim.Optimizer, history: History, best_weights: _Weights | None
) -> None:
    state = {
        "model": model.state_dict(),
        "optimiser": optimiser.state_dict(),
        "history": asdict(history),
        "best": best_weights,
    }
    with replacing(file) as scratch, scratch.open("wb") as stream:
        torch.save(state, stream)


def _load_checkpoint(file: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[History, _Weights | None]:
    """Restore the model and the optimiser in place, and return the history and the best weights so far."""
    state = torch.load(file, map_location=_device_of(model), weights_only=True)
    model.load_state_dict(state["model"])
    optimiser.load_state_dict(state["optimiser"])
    return History(**state["history"]), state["best"]
