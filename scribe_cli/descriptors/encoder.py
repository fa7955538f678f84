"""The writer encoder's view of a character. `models/encoder.md` says what it learnt from."""

import numpy as np

from ..shipped import onnx_session

STYLE = 128


def encode(canvases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """N x 256 local stroke features, and N x 128 style codes, whose mean over a page stands for its hand."""
    session = onnx_session("encoder")
    batches = (canvases[start : start + 32, None] for start in range(0, len(canvases), 32))
    codes = np.concatenate([session.run(None, {"ink": batch})[0] for batch in batches])
    return np.sqrt(codes[:, STYLE:]), codes[:, :STYLE]
