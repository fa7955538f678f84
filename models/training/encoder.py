"""Train the writer encoder: python -m models.training.encoder CROPS.npz OUT.onnx [EPOCHS]

Two handfuls of characters by one hand, differently inked, must have the same mean embedding. The real hands are so
few that they would be learnt by heart, so each is also mirrored, turned and bent into new hands.
"""

import multiprocessing
import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sample_manuscripts.generator.alphabets import HEBREW, LATIN
from sample_manuscripts.generator.hand import new_hand, write_line
from sample_manuscripts.generator.text import random_words
from scribe_cli.descriptors.canvas import CANVAS_SIDE, canvases
from scribe_cli.networks.augment import jitter, reink, warp
from scribe_cli.networks.devices import choose_device
from scribe_cli.networks.layers import convolution, soften
from scribe_cli.networks.schedule import Schedule
from scribe_cli.networks.training import train

from .encoder_crops import LEVELS
from .export import export

SCHOOLS = 600  # of generated hands
COLLEAGUES = 4  # hands in a school
LETTERS_EACH = 128  # characters that each of them writes
HANDFUL = 16  # characters whose embeddings are averaged
TURNS = 8  # the ways to mirror and turn a square
STEPS = 100  # in an epoch


class Encoder(nn.Module):
    """From canvases to each one's embedding and then its stroke features, as `descriptors.encoder` reads them."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes = nn.Sequential(
            convolution(1, 32, 2, kernel=5),
            convolution(32, 48, 2),
            convolution(48, 48),
            convolution(48, 96, 2),
            convolution(96, 96),
            convolution(96, 256, kernel=1),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
        )
        self.hand = nn.Linear(256, 128)
        # Only training uses this layer. It must tell characters apart, so the stroke features keep their shapes.
        self.character = nn.Linear(256, 128)

    def forward(self, images: Tensor) -> Tensor:
        stroke_features = self.strokes(images)
        return torch.cat([self.hand(stroke_features), stroke_features], 1)


def _school(seed: int) -> np.ndarray:
    """The canvases of some generated colleagues, who share their letter forms and differ only in how they bend them."""
    rng = np.random.default_rng([7, seed])
    alphabet = LATIN if seed % 6 == 0 else HEBREW
    master, crops = new_hand(rng, alphabet, alphabet is HEBREW), []
    for _ in range(COLLEAGUES):
        words = random_words(rng, alphabet, LETTERS_EACH // 3)
        glyphs = write_line(master.varied(rng, 0.035), words, 17, np.inf, rng)
        crops.append(canvases([glyphs[n % len(glyphs)].ink for n in range(LETTERS_EACH)]))
    return np.rint(np.concatenate(crops) * LEVELS).astype(np.uint8)


def _matching(a: Tensor, b: Tensor, temperature: float) -> Tensor:
    """The loss in picking out, by cosine, the row of `b` that belongs to each row of `a`, and the other way round."""
    alike = functional.normalize(a.float()) @ functional.normalize(b.float()).T / temperature
    partner = torch.arange(len(a), device=a.device)
    return (functional.cross_entropy(alike, partner) + functional.cross_entropy(alike.T, partner)) / 2


class Lessons:
    """The real and generated canvases, on the device, from which each step draws its hands."""

    def __init__(self, archive: Path, model: Encoder) -> None:
        real = np.load(archive)
        with multiprocessing.Pool() as pool:
            drawn = np.concatenate(pool.map(_school, range(SCHOOLS)))
        self.device = device = choose_device("auto")
        self.model = model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        order = np.argsort(real["page"], kind="stable")
        self.crops = torch.tensor(np.concatenate([real["crops"][order], drawn]), device=device)
        _, start, size = np.unique(real["page"][order], return_index=True, return_counts=True)
        owner = np.unique(real["hand"][order][start], return_inverse=True)[1]
        self.real_crops = len(order)
        self.start, self.size = torch.tensor(start, device=device), torch.tensor(size, device=device)
        self.pages = torch.tensor((owner == np.arange(owner.max() + 1)[:, None]) * np.sqrt(size), device=device)

    def _real(self, count: int) -> Tensor:
        """Two handfuls of canvases for each of `count` hands that are made from real ones.

        A source is a real hand, mirrored and turned in one way. Each source gives two hands, which only their bending
        tells apart.
        """
        source = torch.randperm(len(self.pages) * TURNS, device=self.device)[: count // 2].repeat_interleave(2)
        page = torch.multinomial(self.pages[source // TURNS], 2, replacement=True)[..., None]
        place = torch.rand(len(source), 2, HANDFUL, device=self.device) * self.size[page]
        images = self.crops[self.start[page] + place.long()] / LEVELS
        for bit, change in enumerate((lambda x: x.flip(-1), lambda x: x.flip(-2), lambda x: x.transpose(-1, -2))):
            images = torch.where(((source % TURNS) >> bit & 1).view(-1, 1, 1, 1, 1) > 0, change(images), images)
        count = len(source)
        matrices = torch.eye(2, 3, device=self.device) + 0.024 * torch.randn(count, 2, 3, device=self.device)
        matrices[:, :, 2] = 0
        matrices /= matrices[:, :, :2].norm(dim=(1, 2), keepdim=True) / 2**0.5
        coarse = 0.014 * torch.randn(count, 2, 4, 4, device=self.device)
        field = functional.interpolate(coarse, CANVAS_SIDE, mode="bicubic").permute(0, 2, 3, 1).float()
        return warp(images.flatten(1, 2), matrices, field - field.mean((1, 2), keepdim=True))

    def _drawn(self, count: int) -> Tensor:
        """Two handfuls of canvases for each of `count` generated hands, in whole schools."""
        school = torch.randint(SCHOOLS, (count // COLLEAGUES, 1), device=self.device)
        hand = (school * COLLEAGUES + torch.arange(COLLEAGUES, device=self.device)).view(-1, 1)
        place = torch.rand(len(hand), LETTERS_EACH, device=self.device).argsort(1)[:, : 2 * HANDFUL]
        images = self.crops[self.real_crops + hand * LETTERS_EACH + place] / LEVELS
        return soften(images).float() * 0.5 + images * 0.5

    def loss(self, batch: Tensor) -> Tensor:
        """The loss of one step. Only the length of `batch` is used, as the number of hands to draw."""
        clean = torch.cat([self._real(len(batch) * 2 // 3), self._drawn(len(batch) // 3)]).view(
            -1, 1, CANVAS_SIDE, CANVAS_SIDE
        )
        again = clean[:: HANDFUL // 2]
        images = jitter(torch.cat([reink(clean, 0.5, images_alike=HANDFUL), reink(again, 0.5)]), 0.015)
        features, features_again = self.model.strokes(images).split([len(clean), len(again)])
        hands = self.model.hand(features).view(-1, 2, HANDFUL, 128).mean(2)
        same_character = _matching(
            self.model.character(features[:: HANDFUL // 2]), self.model.character(features_again), 0.1
        )
        return _matching(hands[:, 0], hands[:, 1], 0.1) + 0.3 * same_character


def main(archive: str, output: str, epochs: str = "25") -> None:
    torch.manual_seed(0)
    model = Encoder()
    lessons = Lessons(Path(archive), model)
    schedule = Schedule(epochs=int(epochs), batch=144, learning_rate=4e-3, weight_decay=0.05)
    train(model, lessons.loss, STEPS * schedule.batch, schedule, report=print)
    # "code" is the name of the output in the shipped file.
    export(model, torch.zeros(2, 1, CANVAS_SIDE, CANVAS_SIDE), Path(output), ["code"], 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
