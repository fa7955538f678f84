"""Training and running a network that names hands, with numpy arrays on the outside."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .augment import tilt
from .devices import choose_device
from .schedule import Schedule
from .training import History, train

_PIXELS_A_BATCH = 1_500_000
_SETTLED_STEPS = 300


class HandNetwork(nn.Module):
    """Images run from 0 to 1. `forward` gives an embedding, and `classify` the hands' logits from it."""

    head: nn.Linear
    tilting = 0.0

    def classify(self, embedding: Tensor, kinds: Tensor) -> Tensor:
        return self.head(embedding)

    def augment(self, images: Tensor) -> Tensor:
        return tilt(images, self.tilting) if self.tilting else images

    def side_loss(self, embedding: Tensor, kinds: Tensor) -> Tensor | float:
        return 0.0


def predict(model: HandNetwork, tiles: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log probabilities and embeddings, in full precision so that every device gives the same."""
    device, step = model.head.weight.device, max(1, _PIXELS_A_BATCH // tiles[0].size)
    logits, embeddings = [], []
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        for images, kind in zip(torch.tensor(tiles).split(step), torch.tensor(kinds).split(step), strict=True):
            embeddings.append(model(images.to(device)[:, None] / 255))
            logits.append(model.classify(embeddings[-1], kind.to(device)).log_softmax(1))
    return torch.cat(logits).cpu().numpy(), torch.cat(embeddings).cpu().numpy()


def _settle_statistics(model: HandNetwork, images: Tensor, batch: int) -> None:
    """Measure batch normalisation's running means afresh. After few steps they lag, and the network only guesses."""
    model.train()
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d) and layer.training:
            layer.reset_running_stats()
            layer.momentum = None
    with torch.no_grad():
        for some in torch.randperm(len(images)).to(images.device).tensor_split(max(1, len(images) // batch))[:20]:
            model(images[some][:, None] / 255)
    model.eval()


def fit(
    build: Callable[[], HandNetwork],
    tiles: np.ndarray,
    hand: np.ndarray,
    kinds: np.ndarray,
    held_out: np.ndarray,
    schedule: Schedule,
    *,
    seed: int,
    device: str,
    checkpoint: Path | None,
    tilting: float = 0.0,
    say: Callable[[str], None],
) -> tuple[dict[str, np.ndarray], int]:
    """The weights, and the number of epochs run. Hands weigh alike however much each wrote."""
    place = choose_device(device)
    torch.manual_seed(seed)
    model = build().to(place, memory_format=torch.channels_last)  # type: ignore[call-overload]
    model.tilting = tilting
    images, hands, letters = (torch.tensor(array[~held_out], device=place) for array in (tiles, hand, kinds))
    # Shifting the logits by the priors in training leaves them free of priors afterwards.
    priors = torch.bincount(hands, minlength=model.head.out_features).clamp(min=1).log()

    def loss(batch: Tensor) -> Tensor:
        embedding = model(model.augment(images[batch][:, None] / 255))
        logits = model.classify(embedding, letters[batch]).float() + priors
        named = functional.cross_entropy(logits, hands[batch], label_smoothing=schedule.label_smoothing)
        return named + model.side_loss(embedding, letters[batch])

    def macro_f1() -> float:
        guess, truth = predict(model, tiles[held_out], kinds[held_out])[0].argmax(1), hand[held_out]
        scores = [
            2 * ((guess == h) & (truth == h)).sum() / ((guess == h).sum() + (truth == h).sum()) for h in set(truth)
        ]
        return float(np.mean(scores))

    def report(history: History) -> None:
        say(f"epoch {history.epochs} of {schedule.epochs}, loss {history.loss:.3f}")

    watch = macro_f1 if held_out.any() else None
    history = train(model, loss, len(images), schedule, seed=seed, held_out=watch, checkpoint=checkpoint, report=report)
    if history.epochs * len(images) < _SETTLED_STEPS * history.batch:
        _settle_statistics(model, images, history.batch)
    return {name: value.cpu().contiguous().numpy() for name, value in model.state_dict().items()}, history.epochs


_last: list[tuple[np.ndarray, str, HandNetwork]] = []


def restore(build: Callable[[], HandNetwork], weights: dict[str, np.ndarray], device: str) -> HandNetwork:
    """The network with these weights. The last one is kept, since pages are scored one after another."""
    if not _last or _last[0][0] is not weights["head.weight"] or _last[0][1] != device:
        model = build()
        model.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        _last[:] = [(weights["head.weight"], device, model.to(choose_device(device)).eval())]
    return _last[0][2]
