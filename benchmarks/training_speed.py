"""The training loop beside a plain float32 DataLoader loop: python -m benchmarks.training_speed"""

import time

import numpy as np
import torch
from msgspec.structs import replace
from torch.utils.data import DataLoader, TensorDataset, default_collate

from scribe_cli.networks import classifying
from scribe_cli.networks.devices import choose_device
from scribe_cli.scoring.recipes import load_recipe

from .common import show

COUNT, EPOCHS = 40_000, 2


def main() -> None:
    device, settings = choose_device("auto"), load_recipe("char-cnn", EPOCHS).classifier
    rng = np.random.default_rng(0)
    tiles = rng.integers(0, 200, (COUNT, settings.side, settings.side), dtype=np.uint8)
    hand, kinds = rng.integers(0, 2, COUNT), rng.integers(0, 28, COUNT)

    def ours(epochs: int) -> None:
        classifying.fit(
            lambda: settings.build(2, 28, True), tiles, hand, kinds, np.zeros(COUNT, bool),
            replace(settings.schedule, epochs=epochs), seed=0, device="auto", checkpoint=None, say=lambda _: None,
        )  # fmt: skip

    def plain(epochs: int) -> None:
        """The same network, augmentation and batch; the loader makes the batches on the CPU."""
        model = settings.build(2, 28, True).to(device)
        optimiser = torch.optim.AdamW(model.parameters())

        def collate(samples: list[tuple[torch.Tensor, ...]]) -> tuple[torch.Tensor, ...]:
            images, *labels = default_collate(samples)
            return model.augment(images[:, None] / 255), *labels

        data = TensorDataset(*map(torch.tensor, (tiles, hand, kinds)))
        for _ in range(epochs):
            for batch in DataLoader(data, settings.schedule.batch, shuffle=True, collate_fn=collate):
                images, hands, letters = (each.to(device) for each in batch)
                optimiser.zero_grad()
                embedding = model(images)
                loss = torch.nn.functional.cross_entropy(model.classify(embedding, letters), hands)
                (loss + model.side_loss(embedding, letters)).backward()
                optimiser.step()
        loss.item()

    for loop in (ours, plain):
        loop(1)
        started = time.perf_counter()
        loop(EPOCHS)
        name = torch.cuda.get_device_name() if device.type == "cuda" else device.type
        show(
            f"{loop.__name__} loop on {name}",
            f"{COUNT * EPOCHS / (time.perf_counter() - started):,.0f} characters a second",
        )


if __name__ == "__main__":
    main()
