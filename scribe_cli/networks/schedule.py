"""How a network is trained. Recipes read this without importing torch."""

from typing import Annotated, Literal

from msgspec import Meta

from ..validation import Count, Share, StrictStruct


class Schedule(StrictStruct, frozen=True):
    """The settings of training, as a recipe gives them under `schedule`.

    Attributes:
        epochs: The most passes over the training images.
        batch: The images in each step. Batch normalisation needs at least two.
        learning_rate: The rate before any decay.
        weight_decay: How strongly the optimiser draws the weights towards 0.
        optimiser: Adam, or Adam with its weight decay kept apart from the gradient.
        decay: How the rate falls. `cosine` warms up and then falls smoothly to 0. `step` halves it every `period`
            epochs, and `plateau` after every `period` epochs with no gain on the held-out pages.
        period: A number of epochs, for `step` and `plateau`.
        patience: The epochs with no gain on the held-out pages after which training stops. With 0 it never stops early.
        label_smoothing: The share of each image's label that is spread evenly over all the hands.
    """

    epochs: Count = 20
    batch: Annotated[int, Meta(ge=2, le=10_000)] = 128
    learning_rate: Share = 1e-3
    weight_decay: Share = 0.0
    optimiser: Literal["adam", "adamw"] = "adamw"
    decay: Literal["cosine", "step", "plateau"] = "cosine"
    period: Count = 10
    patience: Annotated[int, Meta(ge=0)] = 0
    label_smoothing: Share = 0.0
