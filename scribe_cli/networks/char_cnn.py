"""The character network: one body, a head that all letters share, and a correction for each letter."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .augment import jitter, reink
from .classifying import HandNetwork
from .layers import convolution


class CharacterNetwork(HandNetwork):
    def __init__(self, hands: int, kinds: int, width: int, reinking: float) -> None:
        super().__init__()
        self.reinking, size = reinking, 8 * width
        self.body = nn.Sequential(
            convolution(1, width),
            convolution(width, 2 * width, 2),
            convolution(2 * width, 2 * width),
            convolution(2 * width, 4 * width, 2),
            convolution(4 * width, 4 * width),
            convolution(4 * width, size, 2),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Dropout(0.2),
        )
        self.head = nn.Linear(size, hands)
        self.by_letter = nn.Parameter(torch.zeros(kinds, hands, size))
        self.letter = nn.Linear(size, kinds)

    def forward(self, images: Tensor) -> Tensor:
        return self.body(images)

    def classify(self, embedding: Tensor, kinds: Tensor) -> Tensor:
        each = torch.einsum("nd,khd->nkh", embedding, self.by_letter)
        return self.head(embedding) + 0.3 * each[torch.arange(len(kinds), device=kinds.device), kinds]

    def augment(self, images: Tensor) -> Tensor:
        tone = 160 / 255  # of full ink in a tile
        return jitter(reink(images / tone, self.reinking), 0.02) * tone

    def side_loss(self, embedding: Tensor, kinds: Tensor) -> Tensor:
        return 0.2 * functional.cross_entropy(self.letter(embedding), kinds)
