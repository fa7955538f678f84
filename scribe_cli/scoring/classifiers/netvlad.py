"""A pretrained backbone with NetVLAD on lines, after Abushahla and others (2026)."""

import math
from typing import TYPE_CHECKING, ClassVar, Literal

import cv2
import numpy as np

from ...validation import Count
from ..units import Unit
from .base import is_default
from .network import Network, require

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork

_TILE_SIDE = 224
"""Pixels, as the backbones were trained on."""
_LINE_HEIGHT = 64
_ROWS = 3
_ROW_MARGIN = 5
"""Pixels above and below each row. With one more at each end, three rows fill a tile."""
_MOST_TILES = 30


class NetVlad(Network, frozen=True, tag="netvlad"):
    """`layers` is how many of the backbone's last convolutions learn when `training` is `last`."""

    units: ClassVar[tuple[Unit, ...]] = ("line", "word")
    backbone: Literal["resnet50", "densenet201", "xception", "mobilenetv3"] = "densenet201"
    training: Literal["frozen", "last", "full", "scratch"] = "full"
    layers: Count = 10
    attention: bool = True

    def build(self, hand_count: int, class_count: int, untrained: bool) -> "HandNetwork":
        require("timm", "backbones")
        from ...networks.netvlad import LineNetwork

        learning_layers = {"frozen": 0, "last": self.layers}.get(self.training)  # None is all of them.
        pretrained = untrained and self.training != "scratch"
        return LineNetwork(hand_count, self.backbone, pretrained, learning_layers, self.attention)

    def ignored_keys(self) -> list[str]:
        uses_layers = self.training == "last"
        return super().ignored_keys() + ([] if uses_layers or is_default(self, "layers") else ["layers"])

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        """The line, folded into squares of three rows. There are as many as its length needs."""
        tile_length = _TILE_SIDE * _ROWS
        width = int(np.clip(ink.shape[1] * _LINE_HEIGHT / ink.shape[0], 1, _MOST_TILES * tile_length))
        line = cv2.resize(ink, (width, _LINE_HEIGHT), interpolation=cv2.INTER_AREA)
        tiles = []
        for piece in np.array_split(line, math.ceil(width / tile_length), axis=1):
            padded = np.pad(piece, ((_ROW_MARGIN, _ROW_MARGIN), (0, tile_length - piece.shape[1])))
            tiles.append(np.pad(np.vstack(np.hsplit(padded, _ROWS)), ((1, 1), (0, 0))))
        return tiles
