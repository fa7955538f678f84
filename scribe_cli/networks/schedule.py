"""How a network is trained. Recipes read this without importing torch."""

from typing import Annotated, Literal

from msgspec import Meta

from ..validation import Count, Share, StrictStruct


class Schedule(StrictStruct, frozen=True):
    """`step` and `plateau` halve the rate: every `period` epochs, or after as many without a gain.

    Training stops after `patience` epochs with no gain on the held-out pages; 0 never stops early.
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
