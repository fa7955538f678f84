"""How a network is trained. Recipes read this without importing torch."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Schedule:
    """`step` and `plateau` halve the rate: every `period` epochs, or after as many without a gain.

    Training stops after `patience` epochs with no gain on the held-out pages; 0 never stops early.
    """

    epochs: int = 20
    batch: int = 128
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    optimiser: Literal["adam", "adamw"] = "adamw"
    decay: Literal["cosine", "step", "plateau"] = "cosine"
    period: int = 10
    patience: int = 0
    label_smoothing: float = 0.0
