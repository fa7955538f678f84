"""What ships beside the code: recipes, fitted models and sample pages."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any


def shipped(name: str) -> Path:
    """A wheel carries `models` and `sample_manuscripts` inside the package; a checkout, beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name


@cache
def model_hash(file_name: str) -> str:
    """The start of the SHA-256 of a shipped model, by which what was fitted on its output knows it."""
    return hashlib.sha256(shipped(f"models/{file_name}").read_bytes()).hexdigest()[:16]


@cache
def onnx_session(name: str) -> Any:
    """A shipped network on one thread: batches use the cores by running pages side by side."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # inputs differ in size from call to call
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(shipped(f"models/{name}.onnx"), options, ["CPUExecutionProvider"])
