"""MWInet on words, after Sun and others (2023)."""

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from ...descriptors.canvas import letterbox
from ..training_set import Unit
from .network import Network

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork


class Mwinet(Network, frozen=True, tag="mwinet"):
    units: ClassVar[tuple[Unit, ...]] = ("word",)
    depth: Literal[8, 12] = 12

    def build(self, hands: int, kinds: int, fresh: bool) -> "HandNetwork":
        from ...networks.mwinet import WordNetwork

        return WordNetwork(hands, self.depth)

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        return [(letterbox(ink, 128, 256) > 90).astype(np.uint8) * 255]
