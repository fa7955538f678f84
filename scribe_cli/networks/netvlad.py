"""The network of `netvlad`, after Abushahla and others (2026), which names the hand of a line.

A backbone from image classification describes a tile at 7 x 7 places. Each description is reduced to a few values, and
replaced by their maxima over neighbourhoods of three sizes (pyramid pooling). NetVLAD then shares the places among
learnt centres, and sums their differences from each. Attention may be added after each of these steps.
`models/netvlad.yaml` lists what was chosen where the paper is silent.

A *token* is the values of one place or one centre, and tokens are held as N x tokens x values.
"""

import math
from typing import Self

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import InputError
from .classifying import HandNetwork

_BACKBONES = {
    "resnet50": ("resnet50.a1_in1k", 2048),
    "densenet201": ("densenet201.tv_in1k", 1920),
    "xception": ("legacy_xception.tf_in1k", 2048),
    "mobilenetv3": ("mobilenetv3_large_100.ra_in1k", 960),
}
"""For each backbone that a recipe can name: its name in timm, and the number of channels that it gives."""

# A backbone was trained on standardised colour photographs, so a tile is made dark on light with a like spread.
_MID_GREY = 0.55  # the level of ink that becomes 0
_GREY_SPREAD = 0.25  # the difference in ink that becomes 1
_COLOURS = 3

_MAP_SIDE = 7  # the places along each side of a backbone's map of a 224 x 224 tile
_REDUCED_WIDTH = 64  # values of a place after the reduction
_PYRAMID_GRIDS = (1, 2, 4)  # cells along each side of the map
_POOLED_WIDTH = len(_PYRAMID_GRIDS) * _REDUCED_WIDTH  # values of a place after pyramid pooling
_CENTRE_COUNT = 64
_EMBEDDING_WIDTH = 512
_DROPOUT = 0.5
_HEAD_COUNT = 6  # of attention
_HEAD_WIDTH = 32  # values in each head's queries, keys and values
# Cosines and unit vectors are multiplied by this before a softmax or a dense layer. Cosines alone would share every
# place almost evenly among the centres.
_UNIT_SCALE = 16.0


class Attention(nn.Module):
    """Multi-head attention whose heads have a fixed size, whatever the `width` of its tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, _HEAD_COUNT * _HEAD_WIDTH)
        self.key = nn.Linear(width, _HEAD_COUNT * _HEAD_WIDTH)
        self.value = nn.Linear(width, _HEAD_COUNT * _HEAD_WIDTH)
        self.out = nn.Linear(_HEAD_COUNT * _HEAD_WIDTH, width)

    def forward(self, queries: Tensor, context: Tensor) -> Tensor:
        """What each token of `queries` gathers from the tokens of `context`."""

        def by_head(tokens: Tensor) -> Tensor:
            return tokens.unflatten(2, (_HEAD_COUNT, _HEAD_WIDTH)).transpose(1, 2)

        gathered = functional.scaled_dot_product_attention(
            by_head(self.query(queries)), by_head(self.key(context)), by_head(self.value(context))
        )
        return self.out(gathered.transpose(1, 2).flatten(2))


class SelfAttention(nn.Module):
    """Attention of tokens to each other, with a residual connection and layer normalisation before and after."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.before = nn.LayerNorm(width)
        self.attention = Attention(width)
        self.after = nn.LayerNorm(width)

    def forward(self, tokens: Tensor) -> Tensor:
        normalised = self.before(tokens)
        return self.after(normalised + self.attention(normalised, normalised))


class LineNetwork(HandNetwork):
    """A backbone, a reduction, pyramid pooling and NetVLAD, with or without `attention`.

    `learning` is how many of the backbone's last convolutions are trained, and None trains all of it.

    Attributes:
        backbone: The network from timm, without its classifier.
        frozen: The layers of the backbone that are not trained.
        reduce: The 1 x 1 convolution that reduces each place.
        local: Self-attention among the places after the reduction.
        scales: Self-attention among the places after pyramid pooling.
        centres: Centres x values: those of NetVLAD.
        cross: Attention from each centre's sum, through `queries`, to the reduced places, through `context`.
        dense: From all the centres' sums to the embedding.
    """

    def __init__(self, hands: int, backbone: str, pretrained: bool, learning: int | None, attention: bool) -> None:
        super().__init__()
        self.has_attention = attention
        timm_name, channels = _BACKBONES[backbone]
        try:
            self.backbone = timm.create_model(timm_name, pretrained=pretrained)
        except Exception as error:
            message = f"The pretrained {backbone} could not be fetched. Check the connection, or set training: scratch."
            raise InputError(message, "download_failed") from error
        _remove_classifier(self.backbone)
        self.frozen = _layers_to_freeze(self.backbone, learning)
        for layer in self.frozen:
            layer.requires_grad_(False)
        self.reduce = nn.Conv2d(channels, _REDUCED_WIDTH, kernel_size=1)
        self.centres = nn.Parameter(functional.normalize(torch.randn(_CENTRE_COUNT, _POOLED_WIDTH)))
        self.local = SelfAttention(_REDUCED_WIDTH) if attention else nn.Identity()
        self.scales = SelfAttention(_POOLED_WIDTH) if attention else nn.Identity()
        if attention:
            self.queries = nn.Sequential(nn.Linear(_POOLED_WIDTH, _POOLED_WIDTH), nn.ReLU())
            self.context = nn.Sequential(nn.Linear(_REDUCED_WIDTH, _POOLED_WIDTH), nn.ReLU())
            self.cross = Attention(_POOLED_WIDTH)
        self.dense = nn.Sequential(
            nn.Linear(_CENTRE_COUNT * _POOLED_WIDTH, _EMBEDDING_WIDTH), nn.ReLU(), nn.Dropout(_DROPOUT)
        )
        self.head = nn.Linear(_EMBEDDING_WIDTH, hands)

    def train(self, mode: bool = True) -> Self:
        """Set the mode of all but the frozen layers, whose batch statistics must not change either."""
        super().train(mode)
        for layer in self.frozen:
            layer.eval()
        return self

    def forward(self, images: Tensor) -> Tensor:
        """N embeddings, each of length 1."""
        photographs = ((_MID_GREY - images) / _GREY_SPREAD).expand(-1, _COLOURS, -1, -1)
        maps = self.reduce(self.backbone.forward_features(photographs)).relu()
        places = self.local(_as_tokens(functional.normalize(maps.float())))
        pooled = functional.normalize(self.scales(_pyramid_pooled(places)).float(), dim=2)
        sums = self._vlad(pooled)
        if self.has_attention:
            sums = sums + self.cross(self.queries(sums), self.context(places)) / math.sqrt(_POOLED_WIDTH)
        embedding = self.dense(functional.normalize(sums.flatten(1)) * _UNIT_SCALE)
        return functional.normalize(embedding.float())

    def _vlad(self, tokens: Tensor) -> Tensor:
        """A token of length 1 for each centre: the sum of the differences from it of the tokens that it shares in."""
        shares = (_UNIT_SCALE * tokens @ functional.normalize(self.centres).T).softmax(2)
        differences = shares.transpose(1, 2) @ tokens - shares.sum(1)[..., None] * self.centres
        return functional.normalize(differences.float(), dim=2)

    def classify(self, embedding: Tensor, letter_classes: Tensor) -> Tensor:
        return self.head(embedding * _UNIT_SCALE)


def _remove_classifier(backbone: nn.Module) -> None:
    """Drop the layers that follow a backbone's map, under any of timm's names, so that no profile stores them."""
    for name in ("fc", "classifier", "conv_head"):
        if hasattr(backbone, name):
            setattr(backbone, name, nn.Identity())


def _layers_to_freeze(backbone: nn.Module, trained_convolutions: int | None) -> list[nn.Module]:
    """The layers with weights that come before a backbone's last `trained_convolutions`. None freezes nothing."""
    if trained_convolutions is None:
        return []
    layers = [layer for layer in backbone.modules() if list(layer.parameters(recurse=False))]
    if trained_convolutions == 0:
        return layers
    convolutions = [index for index, layer in enumerate(layers) if isinstance(layer, nn.Conv2d)]
    return layers[: min(convolutions[-trained_convolutions:])]


def _as_tokens(maps: Tensor) -> Tensor:
    """N x channels x rows x columns as a token for each place."""
    return maps.flatten(2).transpose(1, 2)


def _pyramid_pooled(places: Tensor) -> Tensor:
    """For each place, the maxima over its cell in each of the pyramid's grids, side by side."""
    maps = places.transpose(1, 2).unflatten(2, (_MAP_SIDE, _MAP_SIDE))
    maxima = [functional.adaptive_max_pool2d(maps, cells) for cells in _PYRAMID_GRIDS]
    return _as_tokens(torch.cat([functional.interpolate(grid, _MAP_SIDE) for grid in maxima], 1))
