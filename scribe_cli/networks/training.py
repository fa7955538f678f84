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


@dataclass
class History:
    epochs: int = 0
    batch: int = 0
    loss: float = math.nan
    best: float = -math.inf
    best_epoch: int = 0
    halvings: int = 0


def _rate(schedule: Schedule, history: History, fraction: float) -> float:
    if schedule.decay == "cosine":
        done = (history.epochs + fraction) / schedule.epochs
        return schedule.learning_rate * min(0.1 + done / 0.08, 1) * (1 + math.cos(math.pi * done)) / 2
    halvings = history.epochs // schedule.period if schedule.decay == "step" else history.halvings
    return schedule.learning_rate / 2.0**halvings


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
    """Train `model` in place on `count` samples; `loss` takes the indices of one batch.

    `held_out` scores the model after each epoch, higher being better, and the best epoch is kept.
    An interrupted run goes on from `checkpoint` to the result it would have had.
    """
    device = next(model.parameters()).device
    kind = torch.optim.AdamW if schedule.optimiser == "adamw" else torch.optim.Adam
    learnt = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = kind(learnt, weight_decay=schedule.weight_decay, fused=device.type != "mps")
    history, best = History(batch=schedule.batch), None
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        history, best = History(**saved["history"]), saved["best"]

    def stale() -> int:
        return history.epochs - history.best_epoch if held_out else 0

    while history.epochs < schedule.epochs and not 0 < schedule.patience <= stale():
        torch.manual_seed(seed * 100_003 + history.epochs)
        model.train()
        order, total, start = torch.randperm(count).to(device), torch.zeros((), device=device), 0
        while start < count:
            for group in optimiser.param_groups:
                group["lr"] = _rate(schedule, history, start / count)
            # The last batch is filled from the one before: batch statistics need its full size.
            batch = order[max(0, min(start, count - history.batch)) : start + history.batch]
            optimiser.zero_grad()
            try:
                with mixed_precision(device):
                    value = loss(batch)
                value.backward()
            except torch.OutOfMemoryError:
                if history.batch <= 2:
                    raise
                history.batch //= 2
                continue
            optimiser.step()
            total += value.detach() * len(batch)
            start += history.batch
        model.eval()
        history.epochs += 1
        history.loss = float(total) / count
        if held_out:
            if (score := held_out()) > history.best:
                history.best, history.best_epoch = score, history.epochs
                best = copy.deepcopy(model.state_dict())
            elif stale() % schedule.period == 0:
                history.halvings += 1
        if checkpoint:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            with replacing(checkpoint) as scratch, scratch.open("wb") as stream:
                torch.save(state | {"history": asdict(history), "best": best}, stream)
        report(history)
    if best is not None:
        model.load_state_dict(best)
    model.eval()
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    return history
