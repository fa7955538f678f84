"""Where a network runs, and in what precision it is trained there."""

import torch

from ..errors import UsageError


def choose_device(name: str) -> torch.device:
    """The device that `--device` names. `auto` is the first of cuda, mps and cpu that this computer has."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(device for device, is_available in available.items() if is_available)
    if not available.get(name):
        raise UsageError(f"This computer has no {name} device that PyTorch can use. Try --device auto.")
    return torch.device(name)


def mixed_precision(device: torch.device) -> torch.autocast:
    """A context that computes in bfloat16 if the hardware has it. That has float32's range, so no loss is scaled."""
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bfloat16 = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16)
