"""Save a network as ONNX, which scribe runs without torch."""

from pathlib import Path

import torch
from torch import Tensor, nn


def export(model: nn.Module, example: Tensor, file: Path, outputs: list[str], *free_axes: int) -> None:
    # The tracing exporter writes no stack traces, and so no paths of this computer, into the file.
    torch.onnx.export(
        model.cpu().eval(),
        (example,),
        file,
        input_names=["ink"],
        output_names=outputs,
        dynamic_axes={"ink": {axis: f"free{axis}" for axis in free_axes}},
        dynamo=False,
    )
