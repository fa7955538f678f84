"""The network of `hog-cnn`, whose embeddings that recipe joins to histograms of gradients."""

from torch import Tensor, nn
from torch.nn import functional

from .classifying import HandNetwork
from .layers import convolution

# The paper gives no sizes.
_FIRST_CHANNELS = 24
_SECOND_CHANNELS = 96
_HIDDEN_WIDTH = 256
_EMBEDDING_WIDTH = 128
_DROPOUT = 0.5

_MAP_STEP = 8  # pixels of the image to a place in the maps, which have been halved three times
_NEGLIGIBLE_INK = 1e-3  # keeps a blank image from dividing by zero


class PlainNetwork(HandNetwork):
    """Two convolutions with subsampling, a mean over the ink, and two dense layers with dropout between them."""

    def __init__(self, hands: int) -> None:
        super().__init__()
        self.maps = nn.Sequential(
            convolution(1, _FIRST_CHANNELS, stride=2, kernel=5),
            nn.MaxPool2d(2),
            convolution(_FIRST_CHANNELS, _SECOND_CHANNELS, kernel=5),
            nn.MaxPool2d(2),
        )
        self.dense = nn.Sequential(
            nn.BatchNorm1d(_SECOND_CHANNELS),
            nn.Linear(_SECOND_CHANNELS, _HIDDEN_WIDTH),
            nn.ReLU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(_HIDDEN_WIDTH, _EMBEDDING_WIDTH),
            nn.ReLU(),
        )
        self.head = nn.Linear(_EMBEDDING_WIDTH, hands)

    def forward(self, images: Tensor) -> Tensor:
        # The maps are averaged over the ink alone, so that neither the text nor its length is what is learnt.
        maps = self.maps(images)
        inked = functional.max_pool2d(images, _MAP_STEP)
        return self.dense((maps * inked).sum((2, 3)) / (inked.sum((2, 3)) + _NEGLIGIBLE_INK))
