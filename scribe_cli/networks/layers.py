"""Pieces that several networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def convolution(inputs: int, outputs: int, stride: int | tuple[int, int] = 1, kernel: int = 3) -> nn.Sequential:
    """Convolution, batch normalisation and ReLU."""
    layer = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    """One random number for each image of a batch, shaped to broadcast over it."""
    return torch.rand(len(like), 1, 1, 1, device=like.device) * (high - low) + low


def mottle(like: Tensor, grain: int, channels: int = 1) -> Tensor:
    """Smooth noise of unit size that varies over about `grain` pixels."""
    count, _, height, width = like.shape
    coarse = torch.randn(count, channels, height // grain + 2, width // grain + 2, device=like.device)
    return functional.interpolate(coarse, (height, width), mode="bilinear")


def soften(images: Tensor) -> Tensor:
    """A Gaussian blur of about one pixel."""
    return functional.avg_pool2d(functional.avg_pool2d(images, 3, 1, 1), 3, 1, 1) * 0.7 + images * 0.3
