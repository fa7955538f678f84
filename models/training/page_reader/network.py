"""The page reader's network, a small U-Net (Ronneberger, Fischer and Brox 2015), and what it is asked to learn."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scribe_cli.networks.layers import convolution

from .scene_labels import UNKNOWN, Label

_WEIGHTS = {
    Label.MIDDLE: 4.0,
    Label.WRITING: 1.0,
    Label.LOG_HEIGHT: 2.5,
    Label.INTERLINEAR: 1.5,
    Label.SIDEWAYS: 0.3,
    Label.INVERTED: 0.6,
    Label.RIGHT_TO_LEFT: 0.15,
}
_GLOSS_WEIGHT = 4.0  # glosses are rare, and real pages leave many unlabelled, so they would be learnt as nothing


class Residual(nn.Module):
    def __init__(self, width: int, reach: int | tuple[int, int] = 1) -> None:
        super().__init__()
        layer = nn.Conv2d(width, width, 3, padding=reach, dilation=reach, bias=False)
        self.layer = nn.Sequential(layer, nn.BatchNorm2d(width), nn.ReLU(inplace=True))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class PageReader(nn.Module):
    """The network. From an image whose sides are multiples of 16, it gives maps on grids of 2, 4 and 8 pixels.

    In order they hold the planes of `Label`, as logits but for the height. The first is given as four phases of
    the second's grid, which costs less than a layer at its own.
    """

    def __init__(self) -> None:
        super().__init__()
        self.strokes = nn.Sequential(convolution(1, 16, 2, 5), convolution(16, 32, 2), Residual(32))
        self.letters = nn.Sequential(convolution(32, 48, 2), Residual(48), Residual(48))
        self.lines = nn.Sequential(convolution(48, 64, 2), Residual(64), Residual(64, 2), Residual(64, (3, 4)))
        self.to_letters, self.words = nn.Conv2d(64, 48, 1), Residual(48)
        self.to_strokes, self.spines = nn.Conv2d(48, 32, 1), convolution(32, 24)
        self.fine, self.coarse = nn.Conv2d(24, 4 + 3, 1), nn.Conv2d(48, 3, 1)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        strokes = self.strokes(image)
        letters = self.letters(strokes)
        words = self.words(letters + _doubled(self.to_letters(self.lines(letters))))
        fine = self.fine(self.spines(strokes + _doubled(self.to_strokes(words))))
        return functional.pixel_shuffle(fine[:, :4], 2), fine[:, 4:], self.coarse(words)


def losses(outputs: tuple[Tensor, ...], labels: Tensor) -> Tensor:
    """The weighted loss of each plane, over the cells in which its label is known."""
    planes = [plane for stack in outputs for plane in stack.float().unbind(1)]
    plane_losses = []
    for label, predicted in zip(Label, planes, strict=True):
        step = labels.shape[-1] // predicted.shape[-1]
        truth = labels[:, label, step // 2 :: step, step // 2 :: step]
        known = truth != UNKNOWN
        if label is Label.LOG_HEIGHT:
            errors = functional.smooth_l1_loss(predicted, truth * known, reduction="none", beta=0.1)
        else:
            errors = functional.binary_cross_entropy_with_logits(predicted, truth * known, reduction="none")
        if label in (Label.MIDDLE, Label.WRITING, Label.INTERLINEAR):
            between_lines = labels[:, Label.INTERLINEAR, step // 2 :: step, step // 2 :: step] == 1
            errors = errors * torch.where(between_lines, _GLOSS_WEIGHT, 1)
        plane_losses.append(_WEIGHTS[label] * (errors * known).sum() / known.sum().clamp(min=0.1 * known.numel()))
    return torch.stack(plane_losses)
