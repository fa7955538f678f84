"""MWInet, after Sun and others (2023), which names the hand of one word."""

from torch import Tensor, nn

from .classifying import HandNetwork
from .layers import convolution

_BLOCK_CHANNELS = (64, 128, 256, 512)  # as published


class WordNetwork(HandNetwork):
    """Four blocks of 3 x 3 convolutions, global average pooling and one linear layer.

    `depth` is the number of convolutions in all the blocks together. Each block ends by halving the image.
    """

    def __init__(self, hands: int, depth: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 1
        for channels in _BLOCK_CHANNELS:
            for _ in range(depth // len(_BLOCK_CHANNELS)):
                layers.append(convolution(inputs, channels))
                inputs = channels
            layers.append(nn.MaxPool2d(2))
        self.blocks = nn.Sequential(*layers)
        self.head = nn.Linear(_BLOCK_CHANNELS[-1], hands)

    def forward(self, images: Tensor) -> Tensor:
        return self.blocks(images).mean((2, 3))
