"""A network on grey character crops that is told each character's letter."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from msgspec import Meta

from ...descriptors.canvas import canvases
from ...validation import Share
from .base import is_default
from .network import Network

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork

_FULL_INK_IN_A_TILE = 160
"""Of 255, which leaves room for ink that is darker than most."""


class CharCnn(Network, frozen=True, tag="char-cnn"):
    """A tile is `side` pixels square, and `width` is the number of channels in the first layer.

    `reinking` is how strongly ink spread, blur and tone are varied in training.
    """

    side: Annotated[int, Meta(ge=16, le=96)] = 40
    width: Annotated[int, Meta(ge=4, le=128)] = 32
    reinking: Share = 0.4

    def build(self, hand_count: int, class_count: int, untrained: bool) -> "HandNetwork":
        from ...networks.char_cnn import CharacterNetwork

        return CharacterNetwork(hand_count, class_count, self.width, self.reinking)

    def ignored_keys(self) -> list[str]:
        """Characters are jittered and reinked in training, and never tilted."""
        return super().ignored_keys() + ([] if is_default(self, "tilting") else ["tilting"])

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        return [(canvases([ink], self.side)[0] * _FULL_INK_IN_A_TILE).clip(0, 255).astype(np.uint8)]
