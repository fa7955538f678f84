"""Characters as the shipped writer encoder describes them. `models/encoder.md` says what it learnt from."""

from typing import NamedTuple

import numpy as np

from ..shipped import onnx_session

_EMBEDDING_WIDTH = 128  # the network's output has the embedding first, and then the stroke features
_CANVASES_AT_ONCE = 32  # bounds the memory that the network's layers take


class Encoding(NamedTuple):
    """The encoder's two descriptions of N characters.

    Attributes:
        stroke_features: N x 256: the square root of how strongly each local pattern of strokes shows, on average over
            the canvas. These are the features that a recipe calls `code`.
        embeddings: N x 128: a projection of those strengths, trained so that its mean over a page stands for the hand.
    """

    stroke_features: np.ndarray
    embeddings: np.ndarray


def encode(canvases: np.ndarray) -> Encoding:
    """The stroke features and the embedding of each of N x CANVAS_SIDE x CANVAS_SIDE canvases."""
    session = onnx_session("encoder")
    images = canvases[:, None]  # with one channel
    batches = []
    for start in range(0, len(images), _CANVASES_AT_ONCE):
        (output,) = session.run(None, {"ink": images[start : start + _CANVASES_AT_ONCE]})
        batches.append(output)
    embeddings, strengths = np.hsplit(np.concatenate(batches), [_EMBEDDING_WIDTH])
    return Encoding(stroke_features=np.sqrt(strengths), embeddings=embeddings)
