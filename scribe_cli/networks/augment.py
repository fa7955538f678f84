"""Changes to canvases, made on the device, that a hand survives: ink spread, blur, tone and grain."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from .layers import mottle, soften, uniform


def warp(images: Tensor, matrices: Tensor, field: Tensor | None = None) -> Tensor:
    """Apply a 2 x 3 matrix, and then a field of displacements, to each image."""
    with torch.autocast(images.device.type, enabled=False):
        grid = functional.affine_grid(matrices, list(images.shape), align_corners=False)
        return functional.grid_sample(images.float(), grid if field is None else grid + field, align_corners=False)


def jitter(images: Tensor, amount: float) -> Tensor:
    """A small random shift, scale, shear and turn."""
    noise = torch.randn(len(images), 2, 3, device=images.device)
    return warp(images, torch.eye(2, 3, device=images.device) + amount * noise)


def tilt(images: Tensor, share: float) -> Tensor:
    """`share` of the ranges of Abushahla and others: 15 degrees of turn, 30% of zoom, 0.3 of shear, 20% of shift."""
    reaches = math.radians(15), 0.3, math.radians(0.3), 0.4, 0.4
    turn, zoom, shear, dx, dy = (uniform(images, -share * reach, share * reach).flatten() for reach in reaches)
    cos, sin, aspect = turn.cos() * (1 + zoom), turn.sin() * (1 + zoom), images.shape[2] / images.shape[3]
    return warp(images, torch.stack([cos, (shear - sin) * aspect, dx, sin / aspect, cos, dy], 1).view(-1, 2, 3))


def reink(images: Tensor, strength: float = 1.0, run: int = 1) -> Tensor:
    """Another pen load, parchment and camera. Each `run` of images shares them, as a page's letters do."""

    def draw(low: float, high: float) -> Tensor:
        return uniform(images[::run], low, high).repeat_interleave(run, 0) * strength

    spread = draw(-1, 1)
    thicker = functional.max_pool2d(images, 3, 1, 1)
    thinner = -functional.max_pool2d(-images, 3, 1, 1)
    images = images + 0.45 * spread.clamp(0) * (thicker - images) + 0.6 * spread.clamp(max=0) * (images - thinner)
    images = images + draw(-0.6, 0.8) * (soften(images).float() - images)
    grain = mottle(images, 2) * draw(-0.1, 0.2).clamp(0) + mottle(images, 6) * draw(-0.1, 0.2).clamp(0)
    images = (images * (1 + grain)).clamp(min=0) ** torch.exp(draw(-0.35, 0.35))
    tone = (images**3).sum((2, 3), keepdim=True) / ((images**2).sum((2, 3), keepdim=True) + 1e-3)
    return images / tone.clamp(min=0.05)
