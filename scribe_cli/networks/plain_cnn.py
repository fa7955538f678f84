"""The CNN of `hog-cnn`: two convolutions with subsampling, and two dense layers with dropout."""

from torch import Tensor, nn

from .classifying import HandNetwork
from .layers import convolution


class PlainNetwork(HandNetwork):
    def __init__(self, hands: int) -> None:
        super().__init__()
        self.maps = nn.Sequential(
            convolution(1, 24, 2, kernel=5), nn.MaxPool2d(2), convolution(24, 96, kernel=5), nn.MaxPool2d(2)
        )
        self.dense = nn.Sequential(
            nn.BatchNorm1d(96), nn.Linear(96, 256), nn.ReLU(), nn.Dropout(0.5), nn.Linear(256, 128), nn.ReLU()
        )
        self.head = nn.Linear(128, hands)

    def forward(self, images: Tensor) -> Tensor:
        # Averaged over the ink alone, so that neither the text nor its length is what is learnt.
        maps = self.maps(images)
        inked = nn.functional.max_pool2d(images, 8)
        return self.dense((maps * inked).sum((2, 3)) / (inked.sum((2, 3)) + 1e-3))
