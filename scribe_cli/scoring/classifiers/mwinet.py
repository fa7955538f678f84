"""MWInet on words, after Sun and others (2023)."""

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from ...descriptors.canvas import letterbox
from ...segmentation.characters import INK_THRESHOLD
from ..units import Unit
from .network import Network

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork

_TILE_HEIGHT = 128
_TILE_WIDTH = 256


class Mwinet(Network, frozen=True, tag="mwinet"):
    """`depth` is the number of convolutions."""

    units: ClassVar[tuple[Unit, ...]] = ("word",)
    depth: Literal[8, 12] = 12

    def build(self, hand_count: int, class_count: int, untrained: bool) -> "HandNetwork":
        from ...networks.mwinet import WordNetwork

        return WordNetwork(hand_count, self.depth)

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        return [(letterbox(ink, _TILE_HEIGHT, _TILE_WIDTH) > INK_THRESHOLD).astype(np.uint8) * 255]
