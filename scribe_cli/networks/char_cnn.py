"""The network of `char-cnn`, which names the hand of one character and is told its letter class."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .augment import jitter, reink
from .classifying import HandNetwork
from .layers import convolution

_DROPOUT = 0.2  # the share of an embedding that is hidden in each step of training
_CORRECTION_WEIGHT = 0.3  # below 1, so that a class's own correction is learnt more slowly than the shared head
_LETTER_LOSS_WEIGHT = 0.2  # of naming the letter class, beside 1 for naming the hand
_JITTER = 0.02  # kept small, since slant and proportion are part of a hand
_FULL_INK = 160 / 255  # the level at which the recipe draws a well-inked stroke in a tile


class CharacterNetwork(HandNetwork):
    """Six convolutions, a head that all letter classes share, and a correction to that head for each class.

    `width` is the number of channels of the first convolution.

    Attributes:
        reinking: The strength, from 0 to 1, with which `reink` changes the training images.
        body: From images to embeddings.
        head: From an embedding to the hands' logits.
        by_letter: Letter classes x hands x embedding: the corrections to the weights of the head.
        letter: From an embedding to the letter classes' logits. Only training uses it.
    """

    def __init__(self, hands: int, class_count: int, width: int, reinking: float) -> None:
        super().__init__()
        self.reinking = reinking
        embedding_width = 8 * width
        self.body = nn.Sequential(
            convolution(1, width),
            convolution(width, 2 * width, stride=2),
            convolution(2 * width, 2 * width),
            convolution(2 * width, 4 * width, stride=2),
            convolution(4 * width, 4 * width),
            convolution(4 * width, embedding_width, stride=2),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Dropout(_DROPOUT),
        )
        self.head = nn.Linear(embedding_width, hands)
        self.by_letter = nn.Parameter(torch.zeros(class_count, hands, embedding_width))
        self.letter = nn.Linear(embedding_width, class_count)

    def forward(self, images: Tensor) -> Tensor:
        return self.body(images)

    def classify(self, embedding: Tensor, letter_classes: Tensor) -> Tensor:
        """The shared head's logits, corrected for each character's letter class."""
        corrections = torch.einsum("nd,chd->nch", embedding, self.by_letter)  # characters x classes x hands
        characters = torch.arange(len(letter_classes), device=letter_classes.device)
        return self.head(embedding) + _CORRECTION_WEIGHT * corrections[characters, letter_classes]

    def augment(self, images: Tensor) -> Tensor:
        """The images inked afresh and slightly moved. `reink` works with full ink at 1."""
        return jitter(reink(images / _FULL_INK, self.reinking), _JITTER) * _FULL_INK

    def side_loss(self, embedding: Tensor, letter_classes: Tensor) -> Tensor:
        """The loss in naming the letter class, which makes the embedding keep the shape of the character."""
        return _LETTER_LOSS_WEIGHT * functional.cross_entropy(self.letter(embedding), letter_classes)
