"""Backbone, 1 x 1 reduction, pyramid pooling and NetVLAD, with optional self- and cross-attention."""

import math
from typing import Self

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import InputError
from .classifying import HandNetwork

BACKBONES = {
    "resnet50": ("resnet50.a1_in1k", 2048),
    "densenet201": ("densenet201.tv_in1k", 1920),
    "xception": ("legacy_xception.tf_in1k", 2048),
    "mobilenetv3": ("mobilenetv3_large_100.ra_in1k", 960),
}
_HEADS, _KEY = 6, 32
_CLUSTERS, _REDUCED, _POOLED = 64, 64, 192
_SOFTMAX_SCALE = 16.0  # cosines alone would assign every descriptor almost evenly


class Attention(nn.Module):
    """Six heads with keys of 32, whatever the width of the input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(width, _HEADS * _KEY) for _ in range(3))
        self.out = nn.Linear(_HEADS * _KEY, width)

    def forward(self, queries: Tensor, context: Tensor) -> Tensor:
        q, k, v = (
            layer(tokens).unflatten(2, (_HEADS, _KEY)).transpose(1, 2)
            for layer, tokens in ((self.query, queries), (self.key, context), (self.value, context))
        )
        return self.out(functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))


class SelfAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.before, self.attention, self.after = nn.LayerNorm(width), Attention(width), nn.LayerNorm(width)

    def forward(self, tokens: Tensor) -> Tensor:
        normal = self.before(tokens)
        return self.after(normal + self.attention(normal, normal))


def pyramid(tokens: Tensor) -> Tensor:
    """Maxima over 1 x 1, 2 x 2 and 4 x 4 grids, each brought back to 7 x 7."""
    maps = tokens.transpose(1, 2).unflatten(2, (7, 7))
    pooled = [functional.interpolate(functional.adaptive_max_pool2d(maps, n), 7) for n in (1, 2, 4)]
    return torch.cat(pooled, 1).flatten(2).transpose(1, 2)


class LineNetwork(HandNetwork):
    """`learning` is how many of the backbone's last convolutions are trained; None is all of it."""

    def __init__(self, hands: int, backbone: str, pretrained: bool, learning: int | None, attention: bool) -> None:
        super().__init__()
        name, channels = BACKBONES[backbone]
        try:
            self.backbone = timm.create_model(name, pretrained=pretrained)
        except Exception as error:
            message = f"The pretrained {backbone} could not be fetched. Check the connection, or set training: scratch."
            raise InputError(message, "download_failed") from error
        for unused in ("fc", "classifier", "conv_head"):
            if hasattr(self.backbone, unused):
                setattr(self.backbone, unused, nn.Identity())
        layers = [layer for layer in self.backbone.modules() if next(layer.parameters(recurse=False), None) is not None]
        convolutions = [n for n, layer in enumerate(layers) if isinstance(layer, nn.Conv2d)]
        first = 0 if learning is None else convolutions[-learning:][0] if learning else len(layers)
        self.frozen = [layer.requires_grad_(False) for layer in layers[:first]]
        self.reduce = nn.Conv2d(channels, _REDUCED, 1)
        self.centres = nn.Parameter(functional.normalize(torch.randn(_CLUSTERS, _POOLED)))
        self.attends = attention
        self.local, self.scales = (SelfAttention(n) if attention else nn.Identity() for n in (_REDUCED, _POOLED))
        if attention:
            self.queries, self.context = (nn.Sequential(nn.Linear(n, _POOLED), nn.ReLU()) for n in (_POOLED, _REDUCED))
            self.cross = Attention(_POOLED)
        self.dense = nn.Sequential(nn.Linear(_CLUSTERS * _POOLED, 512), nn.ReLU(), nn.Dropout(0.5))
        self.head = nn.Linear(512, hands)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self.frozen:
            layer.eval()
        return self

    def forward(self, images: Tensor) -> Tensor:
        maps = self.backbone.forward_features(((0.55 - images) / 0.25).expand(-1, 3, -1, -1))
        local = self.local(functional.normalize(self.reduce(maps).relu().float()).flatten(2).transpose(1, 2))
        tokens = functional.normalize(self.scales(pyramid(local)).float(), dim=2)
        shares = (_SOFTMAX_SCALE * tokens @ functional.normalize(self.centres).T).softmax(2)
        residuals = shares.transpose(1, 2) @ tokens - shares.sum(1)[..., None] * self.centres
        vlad = functional.normalize(residuals.float(), dim=2)
        if self.attends:
            vlad = vlad + self.cross(self.queries(vlad), self.context(local)) / math.sqrt(_POOLED)
        return functional.normalize(self.dense(functional.normalize(vlad.flatten(1)) * _SOFTMAX_SCALE).float())

    def classify(self, embedding: Tensor, kinds: Tensor) -> Tensor:
        return self.head(embedding * _SOFTMAX_SCALE)
