"""Pieces that several networks and their training share. Images are N x channels x height x width."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_BLURRED_SHARE = 0.7  # of what `soften` gives is the blurred image
_SHARP_SHARE = 0.3  # and the rest is the image itself, which narrows the blur


def convolution(inputs: int, outputs: int, stride: int | tuple[int, int] = 1, kernel: int = 3) -> nn.Sequential:
    """A convolution from `inputs` channels to `outputs`, followed by batch normalisation and ReLU."""
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    """One random number from `low` to `high` for each image of the batch `like`, shaped to broadcast over it."""
    return torch.rand(len(like), 1, 1, 1, device=like.device) * (high - low) + low


def mottle(like: Tensor, grain: int) -> Tensor:
    """Smooth noise for each image of the batch `like`. Its size is about 1, and it varies over about `grain` pixels."""
    count, _, height, width = like.shape
    coarse = torch.randn(count, 1, height // grain + 2, width // grain + 2, device=like.device)
    return functional.interpolate(coarse, (height, width), mode="bilinear")


def soften(images: Tensor) -> Tensor:
    """The images under a nearly Gaussian blur of about one pixel."""
    blurred = images
    for _ in range(2):
        blurred = functional.avg_pool2d(blurred, kernel_size=3, stride=1, padding=1)
    return blurred * _BLURRED_SHARE + images * _SHARP_SHARE
