"""A pretrained backbone with NetVLAD on lines, after Abushahla and others (2026)."""

from typing import TYPE_CHECKING, ClassVar, Literal

import cv2
import numpy as np

from ...validation import Count
from ..training_set import Unit
from .network import Network, require

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork

_SIDE, _HEIGHT, _ROWS = 224, 64, 3


class NetVlad(Network, frozen=True, tag="netvlad"):
    """`layers` is how many of the backbone's last convolutions learn when `training` is `last`."""

    units: ClassVar[tuple[Unit, ...]] = ("line", "word")
    backbone: Literal["resnet50", "densenet201", "xception", "mobilenetv3"] = "densenet201"
    training: Literal["frozen", "last", "full", "scratch"] = "full"
    layers: Count = 10
    attention: bool = True

    def build(self, hands: int, kinds: int, fresh: bool) -> "HandNetwork":
        require("timm", "backbones")
        from ...networks.netvlad import LineNetwork

        learning = {"frozen": 0, "last": self.layers}.get(self.training)
        return LineNetwork(hands, self.backbone, fresh and self.training != "scratch", learning, self.attention)

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        """The line at a height of 64, folded into squares of three rows; as many as its length needs."""
        width = int(np.clip(ink.shape[1] * _HEIGHT / ink.shape[0], 1, 30 * _SIDE * _ROWS))
        count = -(-width // (_SIDE * _ROWS))
        line = cv2.resize(ink, (width, _HEIGHT), interpolation=cv2.INTER_AREA)
        tiles = []
        for piece in np.array_split(line, count, axis=1):
            rows = np.hsplit(np.pad(piece, ((5, 5), (0, _SIDE * _ROWS - piece.shape[1]))), _ROWS)
            tiles.append(np.pad(np.vstack(rows), ((1, 1), (0, 0))))
        return tiles
