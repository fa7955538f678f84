"""A network on grey character crops that is told each character's letter."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from msgspec import Meta

from ...descriptors.canvas import canvases
from ...validation import Share
from .network import Network

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork


class CharCnn(Network, frozen=True, tag="char-cnn"):
    """`reinking` is how strongly ink spread, blur and tone are varied in training."""

    side: Annotated[int, Meta(ge=16, le=96)] = 40
    width: Annotated[int, Meta(ge=4, le=128)] = 32
    reinking: Share = 0.4

    def build(self, hands: int, kinds: int, fresh: bool) -> "HandNetwork":
        from ...networks.char_cnn import CharacterNetwork

        return CharacterNetwork(hands, kinds, self.width, self.reinking)

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        return [(canvases([ink], self.side)[0] * 160).clip(0, 255).astype(np.uint8)]
