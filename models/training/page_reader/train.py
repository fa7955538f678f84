"""Train the page reader: python -m models.training.page_reader.train MATERIAL OUT.onnx [STEPS]

It takes up where it was stopped, from OUT.pt. On a GPU give it more steps.
"""

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from scribe_cli.networks.devices import choose_device

from ..export import export
from .material import Material
from .network import PageReader, losses
from .scene_labels import Label
from .scenes import Composer

BATCH = 8
_RATE = 3e-3  # the highest learning rate
_MOMENTUM = 0.95
_DECAY = 0.05  # of the weights, times the learning rate, at each step
_WARM_UP = 50  # steps over which the rate rises from 0
_COOL_DOWN = 0.5  # the share of all steps over which it falls back to 0
_REPORT_EVERY = 200


class Scenes(IterableDataset):
    """An endless stream of scenes and their labels, different in each worker."""

    def __init__(self, material: Material, seed: int) -> None:
        self.material, self.seed = material, seed

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        cv2.setNumThreads(1)
        worker = get_worker_info()
        composer = Composer(self.material, np.random.default_rng([self.seed, worker.id if worker else 0]))
        while True:
            image, labels = composer.compose()
            yield image[None], labels


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made orthogonal (Jordan and others 2024), and scaled to Adam's (Liu and others 2025).

    PyTorch's own takes no convolutions, and works in a precision that most processors lack.
    """

    def __init__(self, kernels: list[Tensor]) -> None:
        super().__init__(kernels, {"lr": _RATE})

    @torch.no_grad()
    def step(self) -> None:
        for kernel in self.param_groups[0]["params"]:
            velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
            velocity.mul_(_MOMENTUM).add_(kernel.grad)
            update = _of_unit_norm((kernel.grad + _MOMENTUM * velocity).flatten(1))
            for _ in range(5):  # Newton-Schulz iterations, with the authors' coefficients
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            rate = self.param_groups[0]["lr"]
            kernel.mul_(1 - rate * _DECAY).sub_(update.view(kernel.shape), alpha=rate * 0.2 * max(update.shape) ** 0.5)


def _of_unit_norm(matrix: Tensor) -> Tensor:
    return matrix / (matrix.norm() + 1e-7)


def main(material_file: Path, out: Path, steps: int) -> None:
    torch.manual_seed(0)
    device, checkpoint = choose_device("auto"), out.with_suffix(".pt")
    model = PageReader().to(device, memory_format=torch.channels_last)
    kernels = [each for each in model.parameters() if each.ndim == 4 and each.shape[-1] == 3]
    others = [each for each in model.parameters() if all(each is not kernel for kernel in kernels)]
    optimisers, done = [Muon(kernels), torch.optim.Adam(others, _RATE)], 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, map_location=device)
        for part, state in zip([model, *optimisers], states, strict=True):
            part.load_state_dict(state)
    with material_file.open("rb") as stream:
        scenes = Scenes(pickle.load(stream), seed=done)
    batches = iter(DataLoader(scenes, BATCH, num_workers=1 if device.type == "cpu" else 14))
    total = torch.zeros(len(Label), device=device)
    for step in range(done + 1, steps + 1):
        images, labels = (each.to(device) for each in next(batches))
        each_loss = losses(model(images.contiguous(memory_format=torch.channels_last)), labels)
        model.zero_grad()
        each_loss.sum().backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min(step / _WARM_UP, 1, (steps + 1 - step) / (_COOL_DOWN * steps))
            optimiser.step()
        total += each_loss.detach() / _REPORT_EVERY
        if step % _REPORT_EVERY == 0:
            print(step, *(f"{label.name.lower()} {total[label]:.4f}" for label in Label), flush=True)
            total.zero_()
            torch.save([step, *(part.state_dict() for part in [model, *optimisers])], checkpoint)
    export(model, torch.zeros(1, 1, 64, 64), out, ["middle", "fine", "coarse"], 2, 3)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 11_400)
