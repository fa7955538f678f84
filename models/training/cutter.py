"""Train the cutter: python -m models.training.cutter STRIPS.zip OUT.onnx [LINES] [EPOCHS]"""

import io
import json
import multiprocessing
import sys
import unicodedata
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from scribe_cli.networks.devices import choose_device
from scribe_cli.networks.layers import convolution, mottle, soften, uniform
from scribe_cli.networks.schedule import Schedule
from scribe_cli.networks.training import train

from . import cutter_lines
from .cutter_lines import JOINED, LETTERS, MINUSCULE, STRIP_HEIGHT, WIDTH, Drawn
from .export import export

FULL_INK = 200
REAL_WIDTH = 768
SPACE = 1  # in the CTC alphabet, after the blank


class Cutter(nn.Module):
    """The network that says where the letters and spaces of a strip are.

    `marks` has seven logits for every second column. Three choose between nothing, a letter's centre and a space,
    one is for writing, and three choose the family of the script. `cells` says for every 4 x 2 pixels whether
    their ink belongs to this line, and how far it is to its letter's centre.
    """

    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.edges = nn.Sequential(nn.Conv2d(1, 16, (6, 4), (4, 2), 1, bias=False), nn.BatchNorm2d(16), nn.ReLU())
        self.strokes = nn.Sequential(convolution(16, 32, 2), convolution(32, 48, (2, 1)))
        self.column = nn.Sequential(nn.Conv2d(48, width, (5, 1), bias=False), nn.BatchNorm2d(width), nn.ReLU())
        self.context = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, (1, 3), padding=(0, reach), dilation=(1, reach), bias=False),
                nn.BatchNorm2d(width),
                nn.ReLU(),
            )
            for reach in (1, 2, 4, 1)
        )
        self.marks = nn.Conv2d(width, 2 * 7, 1)
        self.letters = nn.Conv2d(width, 2 * len(LETTERS), 1)  # naming letters helps training, and is not exported
        self.cells = nn.Conv2d(width, 2 * 2 * STRIP_HEIGHT // 4, 1)

    def heads(self, strips: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        columns = self.column(self.strokes(self.edges(strips)))
        for layer in self.context:
            columns = columns + layer(columns)
        return self.marks(columns), self.cells(columns), self.letters(columns)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        marks, cells, _ = self.heads(strips)
        return unfold(marks), unfold(cells)


def unfold(paired: Tensor) -> Tensor:
    """Each position answers for two columns: batch x 2C x 1 x W becomes batch x C x 2W."""
    return paired[:, :, 0].unflatten(1, (-1, 2)).transpose(2, 3).flatten(2).float()


def _draw(words: list[np.ndarray], seed: int) -> Drawn:
    """A stack of 50 training lines, of which five are of the Arabic `words`."""
    rng = np.random.default_rng(seed)
    lines = [cutter_lines.joined(rng, words) if n < 5 else cutter_lines.generated(rng) for n in range(50)]
    return {key: np.stack([line[key] for line in lines]) for key in lines[0]}


def _spelling(text: str) -> list[int]:
    """A transcription in the CTC alphabet, without accents, and with a space at each end."""
    plain = "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))
    plain = "".join("." if unicodedata.category(c)[0] == "P" else c for c in plain)
    return [
        SPACE if c == " " else 2 + LETTERS.index(c if c in LETTERS else "?") for c in f" {' '.join(plain.split())} "
    ]


def _padded(strips: list[np.ndarray], width: int) -> Tensor:
    """A stack of strips, each cut or padded to `width` columns."""
    return torch.tensor(np.stack([np.pad(s[:, :width], ((0, 0), (0, max(0, width - s.shape[1])))) for s in strips]))


def _sometimes(like: Tensor, chance: float) -> Tensor:
    """For each image of a batch, 1 with the given chance and otherwise 0."""
    return (uniform(like, 0, 1) < chance).float()


def _wander(ink: Tensor, depth: float, stretch: float) -> Tensor:
    """A sampling grid that moves rows up and down, as a spine that misses the middle does."""
    count, _, height, width = ink.shape
    ys = torch.linspace(-1, 1, height, device=ink.device)[:, None] * uniform(ink, 1 - stretch, 1 + stretch)
    ys = ys + (mottle(ink[:, :, :1], 90) + uniform(ink, -1.5, 1.5)) * depth
    xs = torch.linspace(-1, 1, width, device=ink.device).expand(count, 1, height, width)
    return torch.stack([xs[:, 0], ys[:, 0]], -1)


def _wear(ink: Tensor) -> Tensor:
    """Spread or starve the strokes, blur them, and let the ink fade and flake."""
    soft = soften(ink)
    edged = torch.sigmoid((soft + 0.05 * mottle(ink, 2) - uniform(ink, 0.28, 0.55)) * 12) * (soft > 0.03)
    ink = torch.lerp(ink, edged, uniform(ink, 0, 1))
    for _ in range(2):
        ink = torch.lerp(ink, soften(ink), uniform(ink, -0.3, 0.9).clamp(0))
    ink = ink / ink.amax((2, 3), keepdim=True).clamp(min=0.3)
    fade = (
        mottle(ink, 2) * uniform(ink, -0.2, 0.35).clamp(0)
        + mottle(ink, 3) * uniform(ink, 0, 0.22)
        + mottle(ink, 9) * uniform(ink, 0, 0.2)
    )
    return ink * (uniform(ink, 0.6, 1.2) + fade + mottle(ink, 60) * uniform(ink, 0, 0.25)).clamp(0.1, 1.3)


def _ground(ink: Tensor) -> Tensor:
    """Grain, pores, stains, cracks and ruling."""
    grain = (mottle(ink, 1) * uniform(ink, 0, 1) + mottle(ink, 2) + mottle(ink, 5) * uniform(ink, 0, 1)) * 0.1
    grain = grain + mottle(ink, 3).clamp(min=0) ** 2 * uniform(ink, -0.1, 0.12).clamp(0)
    ground = ((grain + uniform(ink, 0.02, 0.14) + mottle(ink, 30) * 0.06) * uniform(ink, 0, 1) ** 1.3 * 1.6).clamp(
        min=0
    )
    ys = torch.arange(STRIP_HEIGHT, device=ink.device)[:, None]
    xs = torch.arange(ink.shape[3], device=ink.device)
    for _ in range(3):
        path = (
            uniform(ink, 0, ink.shape[3]) + mottle(ink[..., :1], 14) * uniform(ink, 0, 3) + uniform(ink, -0.3, 0.3) * ys
        )
        crack = torch.exp(-(((xs - path) / uniform(ink, 0.6, 1.8)) ** 2))
        ground = ground + crack * _sometimes(ink, 0.3) * (uniform(ink, 0.2, 1) + 0.3 * mottle(ink[..., :1], 8)).clamp(0)
    ruling = torch.exp(-(((ys - uniform(ink, 22, 52) - mottle(ink[:, :, :1], 30)) / uniform(ink, 1, 4)) ** 2))
    return ground + ruling * _sometimes(ink, 0.3) * (uniform(ink, 0, 0.5) + 0.15 * mottle(ink, 4)).clamp(0)


def _over(a: Tensor, b: Tensor) -> Tensor:
    """Two layers of ink, one upon the other. Where they cross they are a little darker than either."""
    return torch.maximum(a, b) + 0.25 * torch.minimum(a, b)


def _neighbours(ink: Tensor) -> Tensor:
    """Other lines of the batch, one pitch above and one below."""
    pitch, others = uniform(ink, 0.8, 1.55), torch.zeros_like(ink)
    for side in (-1, 1):
        grid = _wander(ink, 0.03, 0)
        grid[..., 1] += side * pitch[:, 0]
        line = functional.grid_sample(ink.roll(side, 0), grid, align_corners=True)
        others = torch.maximum(others, line * _sometimes(ink, 0.8))
    return others


class Lessons:
    """The three kinds of teaching: lines known pixel by pixel, transcribed lines, and what is not writing."""

    def __init__(self, archive: Path, count: int, model: Cutter) -> None:
        real: dict[str, list[tuple[np.ndarray, str]]] = {}
        with zipfile.ZipFile(archive) as strips:
            for number, (kind, text) in enumerate(json.loads(strips.read("index.json"))):
                image = Image.open(io.BytesIO(strips.read(f"{number}.webp"))).convert("L")
                real.setdefault(kind, []).append((np.asarray(image), text))
        with multiprocessing.Pool() as pool:
            parts = pool.map(partial(_draw, [ink for ink, _ in real["word"]]), range(count // 50))
        self.device = device = choose_device("auto")
        self.model = model.to(device)
        self.drawn = {key: torch.tensor(np.concatenate([p[key] for p in parts]), device=device) for key in parts[0]}
        latin = [(ink, _spelling(text)) for ink, text in real["latin"] if 4 * len(text) < ink.shape[1] <= REAL_WIDTH]
        self.latin = _padded([ink for ink, _ in latin], REAL_WIDTH).to(device)
        self.lengths = torch.tensor([len(text) for _, text in latin])
        self.spellings = nn.utils.rnn.pad_sequence([torch.tensor(text) for _, text in latin], batch_first=True).to(
            device
        )
        self.any_letter = torch.tensor([LETTERS.index("?")], device=device)
        self.junk = _padded([ink for ink, _ in real["junk"]], WIDTH // 4).to(device)
        self.arabic = _padded([ink[:, 40:] for ink, _ in real["arabic"] if ink.shape[1] > WIDTH + 80], WIDTH).to(device)

    def _pick(self, strips: Tensor, count: int) -> Tensor:
        return strips[torch.randint(len(strips), (count,), device=self.device)][:, None] / FULL_INK

    def _junk(self, count: int) -> Tensor:
        junk = torch.cat([self._pick(self.junk, count) for _ in range(4)], 3)
        junk = torch.where(_sometimes(junk, 0.5) > 0, junk.flip(2), junk) * uniform(junk, 0.5, 1.4)
        stains = (mottle(junk, 7) + 0.5 * mottle(junk, 3) + mottle(junk, 25) - uniform(junk, 0, 1.5)).clamp(0, 1)
        return torch.where(_sometimes(junk, 0.25) > 0, stains * uniform(junk, 0.3, 1.2), junk)

    def loss(self, batch: Tensor) -> Tensor:
        """The loss on a batch of generated lines, given by their indices, and on a few real strips of each sort."""
        known = {key: values[batch] for key, values in self.drawn.items()}
        count, few = len(batch), max(2, len(batch) // 16)
        chosen = torch.randint(len(self.latin), (2 * few,))
        with torch.autocast(self.device.type, enabled=False):
            clean = known["ink"][:, None] / 230
            grid = _wander(clean, 0.03, 0.1)
            clean = functional.grid_sample(clean, grid, align_corners=True)
            offset = functional.grid_sample(known["offset"][:, None].float(), grid, "nearest", align_corners=True)
            own = _wear(clean)
            other = torch.maximum(_neighbours(own), self._junk(count) * uniform(own, -0.3, 0.45).clamp(0))
            latin = self.latin[chosen.to(self.device)][:, None] / FULL_INK
            latin = functional.grid_sample(latin, _wander(latin, 0.03, 0.15), align_corners=True)
            latin = torch.where(_sometimes(latin, 0.3) > 0, _wear(latin), latin)
            # Upside down, real lines stand for real writing in a script that the cutter has not met.
            latin = torch.cat([latin[:few], latin[few:].flip(2)])
            # All kinds share one batch, so that its statistics are those that the cutter will meet.
            strips = torch.cat(
                [_over(own, other), self._junk(2 * few), self._pick(self.arabic, few), *latin.chunk(2, 3)]
            )
            strips = _over(strips, _ground(strips) * _sometimes(strips, 0.85))
            strips = torch.lerp(strips, soften(strips), uniform(strips, -0.7, 0.7).clamp(0)).clamp(0, 255 / FULL_INK)
        marks, cells, letters = (unfold(head) for head in self.model.heads(strips))
        parts = [count, 2 * few, few, 4 * few]
        drawn, junk, arabic, halves = marks.split(parts)
        total = _drawn_loss(known, drawn, letters[:count]) + _cell_loss(
            known, cells[:count], clean, offset, strips[:count]
        )
        # Some junk is writing that the layouts leave out, so no piece may cost much.
        total = total + torch.log1p(functional.softplus(junk[:, 3])).mean() * 0.3 + _script_loss(arabic, JOINED)
        whole = torch.cat(halves.chunk(2), 2)
        kinds, spelt = whole[:, :3].log_softmax(1), torch.cat(letters[-4 * few :].chunk(2), 2).log_softmax(1)
        spelt = torch.cat([spelt[:few], torch.full_like(spelt[few:], -30.0).index_fill(1, self.any_letter, 0)])
        frames = torch.cat([kinds[:, :1], kinds[:, 2:], kinds[:, 1:2] + spelt], 1).permute(2, 0, 1)
        steps = torch.full((2 * few,), len(frames))
        spellings = self.spellings[chosen.to(self.device)]
        spellings[few:] = torch.where(spellings[few:] > SPACE, 2 + self.any_letter, spellings[few:])
        total = total + 0.2 * functional.ctc_loss(frames, spellings, steps, self.lengths[chosen], zero_infinity=True)
        return total + _script_loss(whole[:few], MINUSCULE) + _script_loss(whole[few:], None)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1e-3)


def _script_loss(marks: Tensor, script: int | None) -> Tensor:
    """The loss for not calling real strips writing, and for missing their `script` if that is known."""
    inked = 1 - marks[:, :3].softmax(1)[:, 2].detach()
    named = 0 if script is None else marks[:, 4:].log_softmax(1)[:, script]
    return 0.2 * _mean(functional.softplus(-marks[:, 3]) - named, inked)


def _drawn_loss(known: dict[str, Tensor], marks: Tensor, letters: Tensor) -> Tensor:
    """The loss on the columns of generated lines: centres and spaces, writing, letters and script."""
    centre, space, script = known["centre"], known["space"], known["script"][:, None].expand_as(known["space"])
    kinds = marks[:, :3].log_softmax(1)
    apart = -(kinds[:, 0] * (1 - centre - space) + kinds[:, 1] * centre)
    cut = torch.where(script == JOINED, -kinds[:, :2].logsumexp(1) * (1 - space), apart) - kinds[:, 2] * space
    near = functional.max_pool1d(1 - space[:, None], 13, 1, 6)[:, 0]
    writing = functional.softplus(-marks[:, 3]) * (1 - space) + functional.softplus(marks[:, 3]) * (1 - near)
    named = functional.cross_entropy(letters, known["letter"], ignore_index=-1)
    scripts = functional.cross_entropy(marks[:, 4:], script, ignore_index=-1, reduction="none")
    return 4 * cut.mean() + writing.mean() + 0.5 * named + 0.3 * _mean(scripts, 1 - space)


def _cell_loss(known: dict[str, Tensor], cells: Tensor, clean: Tensor, offset: Tensor, seen: Tensor) -> Tensor:
    """The loss on the pixels of generated lines: whose ink each is, and the way to its letter's centre."""
    owned, distance = cells.unflatten(1, (2, -1)).unbind(1)
    cell = (4, 2)
    mine, darkest = (functional.max_pool2d(image, cell)[:, 0] for image in (clean, seen))
    amount = functional.avg_pool2d(clean, cell)[:, 0]
    target = functional.avg_pool2d(offset * clean, cell)[:, 0] / (amount + 1e-3)
    belongs = functional.binary_cross_entropy_with_logits(owned, (mine > 0.25).float(), reduction="none")
    missed = functional.smooth_l1_loss(distance * 4, target, reduction="none")
    return 2 * _mean(belongs, darkest**2) + 0.5 * _mean(missed, amount * (known["script"] != JOINED)[:, None, None])


def main(archive: str, output: str, lines: str = "64000", epochs: str = "18") -> None:
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    model = Cutter()
    lessons = Lessons(Path(archive), int(lines), model)
    schedule = Schedule(epochs=int(epochs), batch=320, learning_rate=5e-3, weight_decay=0.05)
    train(model, lessons.loss, int(lines), schedule, report=print)
    export(model, torch.zeros(1, 1, STRIP_HEIGHT, WIDTH), Path(output), ["marks", "cells"], 3)


if __name__ == "__main__":
    main(*sys.argv[1:])
