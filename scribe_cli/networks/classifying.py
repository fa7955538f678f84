"""Training and running a network that names hands, with numpy arrays on the outside.

A *tile* is one 8-bit image of the size that a network takes. A character, word or line makes one or more of them.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .augment import tilt
from .devices import choose_device
from .schedule import Schedule
from .training import History, train

_PIXELS_A_BATCH = 1_500_000  # in prediction, which bounds its memory whatever the size of a tile
_STEPS_TO_SETTLE = 300  # of training: after fewer, the running statistics of batch normalisation are measured afresh
_BATCHES_TO_MEASURE = 20  # the most from which they are then measured


class HandNetwork(nn.Module):
    """A network that names hands. `forward` takes N x 1 x height x width images, from 0 to 1, to N embeddings.

    Attributes:
        head: The last layer, from an embedding to the hands' logits.
        tilting: How far `augment` tilts the training images, from 0 to 1.
    """

    head: nn.Linear
    tilting = 0.0

    def classify(self, embedding: Tensor, letter_classes: Tensor) -> Tensor:
        """N x hands: the logits. Only a network of characters has a use for the letter class of each image."""
        return self.head(embedding)

    def augment(self, images: Tensor) -> Tensor:
        """The images, changed at random for one step of training."""
        return tilt(images, self.tilting) if self.tilting else images

    def side_loss(self, embedding: Tensor, letter_classes: Tensor) -> Tensor | float:
        """Any loss that training adds to that of naming the hand."""
        return 0.0


def _as_images(tiles: Tensor) -> Tensor:
    """N x height x width tiles as a network takes them: with one channel, and from 0 to 1."""
    return tiles[:, None] / 255


def predict(model: HandNetwork, tiles: np.ndarray, letter_classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each tile's log probability for each hand, and its embedding.

    They are worked out in full precision, so that every device gives the same.
    """
    device = model.head.weight.device
    batch_size = max(1, _PIXELS_A_BATCH // tiles[0].size)
    tile_batches = torch.tensor(tiles).split(batch_size)
    class_batches = torch.tensor(letter_classes).split(batch_size)
    log_probabilities, embeddings = [], []
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        for batch_tiles, batch_classes in zip(tile_batches, class_batches, strict=True):
            embedding = model(_as_images(batch_tiles.to(device)))
            embeddings.append(embedding)
            log_probabilities.append(model.classify(embedding, batch_classes.to(device)).log_softmax(1))
    return torch.cat(log_probabilities).cpu().numpy(), torch.cat(embeddings).cpu().numpy()


def fit(
    build: Callable[[], HandNetwork],
    tiles: np.ndarray,
    hand: np.ndarray,
    letter_classes: np.ndarray,
    held_out: np.ndarray,
    schedule: Schedule,
    *,
    seed: int,
    device: str,
    checkpoint: Path | None,
    tilting: float = 0.0,
    say: Callable[[str], None],
) -> tuple[dict[str, np.ndarray], int]:
    """Train the network that `build` makes, and return its weights by name and the number of epochs that it took.

    `hand`, `letter_classes` and `held_out` have an entry for each tile. Held-out tiles are not learnt from, but
    choose the epoch whose weights are kept. Hands weigh alike however much each wrote. `say` is given a line of
    progress after each epoch.
    """
    torch_device = choose_device(device)
    torch.manual_seed(seed)
    model = build().to(torch_device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    model.tilting = tilting
    training_tiles = torch.tensor(tiles[~held_out], device=torch_device)
    training_hands = torch.tensor(hand[~held_out], device=torch_device)
    training_classes = torch.tensor(letter_classes[~held_out], device=torch_device)
    # With the priors added to its logits in training, the network has no need to learn them, and is left without.
    log_priors = torch.bincount(training_hands, minlength=model.head.out_features).clamp(min=1).log()

    def loss(batch: Tensor) -> Tensor:
        embedding = model(model.augment(_as_images(training_tiles[batch])))
        logits = model.classify(embedding, training_classes[batch]).float() + log_priors
        hand_loss = functional.cross_entropy(logits, training_hands[batch], label_smoothing=schedule.label_smoothing)
        return hand_loss + model.side_loss(embedding, training_classes[batch])

    def held_out_score() -> float:
        log_probabilities, _ = predict(model, tiles[held_out], letter_classes[held_out])
        return _macro_f1(log_probabilities.argmax(1), hand[held_out])

    def report(history: History) -> None:
        say(f"epoch {history.epochs} of {schedule.epochs}, loss {history.loss:.3f}")

    history = train(
        model,
        loss,
        len(training_tiles),
        schedule,
        seed=seed,
        held_out=held_out_score if held_out.any() else None,
        checkpoint=checkpoint,
        report=report,
    )
    if history.epochs * len(training_tiles) < _STEPS_TO_SETTLE * history.batch:
        _measure_batch_statistics(model, training_tiles, history.batch)
    return {name: value.cpu().contiguous().numpy() for name, value in model.state_dict().items()}, history.epochs


def _macro_f1(predicted: np.ndarray, true: np.ndarray) -> float:
    """The mean F1 score of the hands that occur in `true`."""
    scores = []
    for hand in set(true):
        given_to_hand, by_hand = predicted == hand, true == hand
        scores.append(2 * (given_to_hand & by_hand).sum() / (given_to_hand.sum() + by_hand.sum()))
    return float(np.mean(scores))


def _measure_batch_statistics(model: HandNetwork, tiles: Tensor, batch_size: int) -> None:
    """Measure the running means and variances of batch normalisation afresh.

    After few steps of training they lag so far behind the weights that the network can only guess.
    """
    model.train()
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d) and layer.training:  # a frozen layer keeps its own
            layer.reset_running_stats()
            layer.momentum = None  # asks torch for the plain mean over the batches
    batches = torch.randperm(len(tiles)).to(tiles.device).tensor_split(max(1, len(tiles) // batch_size))
    with torch.no_grad():
        for batch in batches[:_BATCHES_TO_MEASURE]:
            model(_as_images(tiles[batch]))
    model.eval()


class _Restored(NamedTuple):
    """A network, the device that it was asked for on, and the very array that filled its head, which identifies it."""

    model: HandNetwork
    device: str
    head_weights: np.ndarray


_last_restored: _Restored | None = None


def restore(build: Callable[[], HandNetwork], weights: dict[str, np.ndarray], device: str) -> HandNetwork:
    """The network that `build` makes, filled with these weights and ready to predict.

    The last one is kept, since one network scores page after page.
    """
    global _last_restored
    head_weights = weights["head.weight"]
    if _last_restored is None or _last_restored.head_weights is not head_weights or _last_restored.device != device:
        model = build()
        model.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        _last_restored = _Restored(model.to(choose_device(device)).eval(), device, head_weights)
    return _last_restored.model
