"""Round a trained network to 8 bits: python -m models.training.quantise DATA encoder|cutter TRAINED.onnx

Integer convolutions run more than twice as fast. Ranges come from the hands that the networks learnt from.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from sample_manuscripts.generator.alphabets import HEBREW
from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.hand import new_hand
from scribe_cli.descriptors.canvas import canvases
from scribe_cli.formats.images import read_image
from scribe_cli.segmentation.cutter import cutter_input
from scribe_cli.segmentation.segment import segment

from .corpus import rows
from .cutter_strips import strips_of


def _pages(data: Path) -> Iterator[np.ndarray]:
    for name in ("medieval", "ahawp-paragraphs"):
        yield from (read_image(Path(row["path"])) for row in rows(data, name, seen=True)[::10])
    rng = np.random.default_rng(0)
    for seed in range(4):
        yield cv2.cvtColor(write_column([new_hand(rng, HEBREW, True)] * 8, seed).image, cv2.COLOR_RGB2GRAY)


def _inputs(network: str, grey: np.ndarray) -> list[np.ndarray]:
    if network == "encoder":
        return [canvases([c.ink for line in segment(grey).lines for c in line.characters][:200])[:, None]]
    return [cutter_input(strip.ink) for strip in strips_of(grey)[::3]]


class Samples(CalibrationDataReader):
    def __init__(self, data: Path, network: str) -> None:
        self.feeds = ({"ink": each} for grey in _pages(data) for each in _inputs(network, grey))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def main(data: str, network: str, trained: str) -> None:
    layers = [node.name for node in onnx.load(trained).graph.node if node.op_type in ("Conv", "Relu", "Add")]
    quantize_static(
        trained,
        Path(__file__).parents[1] / f"{network}.onnx",
        Samples(Path(data), network),
        per_channel=True,
        reduce_range=True,  # 7-bit weights cannot overflow on older processors, so all give the same sums
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
        # The first layer has one channel and is faster unrounded. The cutter's heads are left exact.
        nodes_to_quantize=[name for name in layers[2:] if not name.startswith(("/marks", "/cells"))],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
