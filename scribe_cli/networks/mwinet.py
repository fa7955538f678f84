"""MWInet: four blocks of 3 x 3 convolutions, global average pooling and one linear layer."""

from torch import Tensor, nn

from .classifying import HandNetwork
from .layers import convolution


class WordNetwork(HandNetwork):
    def __init__(self, hands: int, depth: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 1
        for channels in (64, 128, 256, 512):
            layers += [convolution(inputs if n == 0 else channels, channels) for n in range(depth // 4)]
            layers.append(nn.MaxPool2d(2))
            inputs = channels
        self.blocks = nn.Sequential(*layers)
        self.head = nn.Linear(512, hands)

    def forward(self, images: Tensor) -> Tensor:
        return self.blocks(images).mean((2, 3))
