"""The training loop beside a plain float32 DataLoader loop: python -m benchmarks.training_speed

Both train `char-cnn` on random tiles, since what the tiles show has no bearing on the speed.
"""

import time

import numpy as np
import torch
from msgspec.structs import replace
from torch.utils.data import DataLoader, TensorDataset, default_collate

from scribe_cli.networks import classifying
from scribe_cli.networks.devices import choose_device
from scribe_cli.scoring.recipes import load_recipe

from .common import show

TILE_COUNT = 40_000
HAND_COUNT = 2
CLASS_COUNT = 28
TIMED_EPOCHS = 2


def main() -> None:
    """Show how many characters a second each loop learns from."""
    device = choose_device("auto")
    settings = load_recipe("char-cnn", TIMED_EPOCHS).classifier
    rng = np.random.default_rng(0)
    tiles = rng.integers(0, 200, (TILE_COUNT, settings.side, settings.side), dtype=np.uint8)
    hands = rng.integers(0, HAND_COUNT, TILE_COUNT)
    letter_classes = rng.integers(0, CLASS_COUNT, TILE_COUNT)

    def build() -> classifying.HandNetwork:
        return settings.build(HAND_COUNT, CLASS_COUNT, True)

    def ours(epochs: int) -> None:
        """The loop that enrolment uses."""
        classifying.fit(
            build,
            tiles,
            hands,
            letter_classes,
            held_out=np.zeros(TILE_COUNT, bool),
            schedule=replace(settings.schedule, epochs=epochs),
            seed=0,
            device="auto",
            checkpoint=None,
            say=lambda _: None,
        )

    def plain(epochs: int) -> None:
        """The same network, augmentation and batch size, with a loader that makes the batches on the CPU."""
        model = build().to(device)
        optimiser = torch.optim.AdamW(model.parameters())

        def collate(samples: list[tuple[torch.Tensor, ...]]) -> tuple[torch.Tensor, ...]:
            images, *labels = default_collate(samples)
            return model.augment(images[:, None] / 255), *labels

        dataset = TensorDataset(*map(torch.tensor, (tiles, hands, letter_classes)))
        for _ in range(epochs):
            for batch in DataLoader(dataset, settings.schedule.batch, shuffle=True, collate_fn=collate):
                images, batch_hands, batch_classes = (tensor.to(device) for tensor in batch)
                optimiser.zero_grad()
                embedding = model(images)
                loss = torch.nn.functional.cross_entropy(model.classify(embedding, batch_classes), batch_hands)
                (loss + model.side_loss(embedding, batch_classes)).backward()
                optimiser.step()
        loss.item()  # waits for the device to finish

    device_name = torch.cuda.get_device_name() if device.type == "cuda" else device.type
    for loop in (ours, plain):
        loop(1)  # the first epoch pays for setting the device up, and is not timed
        started = time.perf_counter()
        loop(TIMED_EPOCHS)
        speed = TILE_COUNT * TIMED_EPOCHS / (time.perf_counter() - started)
        show(f"{loop.__name__} loop on {device_name}", f"{speed:,.0f} characters a second")


if __name__ == "__main__":
    main()
