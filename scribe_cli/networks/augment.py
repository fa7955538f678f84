"""Random changes to training images that leave the hand as it is: their pose, and their ink, ground and camera.

Images are N x channels x height x width, with the ground at 0. The changes are made on the device that holds them.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from .layers import mottle, soften, uniform

# The most that `tilt` does either way, after Abushahla and others.
_MOST_TURN = math.radians(15)
_MOST_ZOOM = 0.3  # as a share of the size
_MOST_SHEAR = math.radians(0.3)
_MOST_SHIFT = 0.4  # 20% of the image, whose coordinates run from -1 to 1

# What `reink` does at full strength. Wider ranges make a network ignore more, the hand's own weight of stroke included.
_MOST_THICKENING = 0.45  # of the way to strokes that are a pixel wider on each side
_MOST_THINNING = 0.6  # of the way to strokes that are a pixel narrower on each side
_BLUR_RANGE = (-0.6, 0.8)  # of the way to a softened copy; below 0 it sharpens
_GRAIN_RANGE = (-0.1, 0.2)  # as a share of the ink; a draw below 0 gives no grain
_FINE_GRAIN = 2  # pixels
_COARSE_GRAIN = 6  # pixels
_LOG_GAMMA_RANGE = (-0.35, 0.35)  # the natural log of the power to which the ink is raised
_NEGLIGIBLE_INK = 1e-3  # keeps a blank image from dividing by zero
_PALEST_TONE = 0.05  # paler ink is not brought all the way to full tone, which would magnify its noise


def warp(images: Tensor, matrices: Tensor, field: Tensor | None = None) -> Tensor:
    """Each image resampled through its own 2 x 3 affine matrix, and then any N x height x width x 2 displacements."""
    # Coordinates need more precision than bfloat16 has.
    with torch.autocast(images.device.type, enabled=False):
        grid = functional.affine_grid(matrices, list(images.shape), align_corners=False)
        if field is not None:
            grid = grid + field
        return functional.grid_sample(images.float(), grid, align_corners=False)


def jitter(images: Tensor, amount: float) -> Tensor:
    """The images slightly shifted, scaled, sheared and turned. `amount` is the spread of each entry of the matrix."""
    noise = torch.randn(len(images), 2, 3, device=images.device)
    return warp(images, torch.eye(2, 3, device=images.device) + amount * noise)


def tilt(images: Tensor, share: float) -> Tensor:
    """The images turned, zoomed, sheared and shifted, within `share` of the ranges of Abushahla and others."""

    def draw(most: float) -> Tensor:
        return uniform(images, -share * most, share * most).flatten()

    turn = draw(_MOST_TURN)
    scale = 1 + draw(_MOST_ZOOM)
    shear = draw(_MOST_SHEAR)
    shift_x = draw(_MOST_SHIFT)
    shift_y = draw(_MOST_SHIFT)
    cos, sin = turn.cos() * scale, turn.sin() * scale
    # Both axes run from -1 to 1 whatever their lengths, so without this a turn would distort an oblong image.
    height, width = images.shape[2:]
    aspect = height / width
    matrices = torch.stack([cos, (shear - sin) * aspect, shift_x, sin / aspect, cos, shift_y], 1)
    return warp(images, matrices.view(-1, 2, 3))


def reink(images: Tensor, strength: float = 1.0, images_alike: int = 1) -> Tensor:
    """Canvases as if written with another load of ink, on other parchment, and taken by another camera.

    `strength` scales every change. Each `images_alike` successive images share the same ones, as a page's letters do.
    """

    def draw(low: float, high: float) -> Tensor:
        return uniform(images[::images_alike], low, high).repeat_interleave(images_alike, 0) * strength

    spread = draw(-1, 1)
    thicker = functional.max_pool2d(images, kernel_size=3, stride=1, padding=1)
    thinner = -functional.max_pool2d(-images, kernel_size=3, stride=1, padding=1)
    thickening = _MOST_THICKENING * spread.clamp(min=0) * (thicker - images)
    thinning = _MOST_THINNING * spread.clamp(max=0) * (images - thinner)
    images = images + thickening + thinning

    images = images + draw(*_BLUR_RANGE) * (soften(images).float() - images)

    fine_grain = mottle(images, _FINE_GRAIN) * draw(*_GRAIN_RANGE).clamp(min=0)
    coarse_grain = mottle(images, _COARSE_GRAIN) * draw(*_GRAIN_RANGE).clamp(min=0)
    images = (images * (1 + (fine_grain + coarse_grain))).clamp(min=0)

    images = images ** torch.exp(draw(*_LOG_GAMMA_RANGE))

    # This is the formula of `descriptors.canvas.ink_tone`, in torch and for ink that runs up to 1, not 255.
    tone = (images**3).sum((2, 3), keepdim=True) / ((images**2).sum((2, 3), keepdim=True) + _NEGLIGIBLE_INK)
    return images / tone.clamp(min=_PALEST_TONE)
