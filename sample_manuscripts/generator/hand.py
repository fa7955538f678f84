"""A generated scribe: letter forms, a pen, habits of spacing, and the writing of one line."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from .alphabets import Alphabet, Form

OVERSAMPLE = 3


@dataclass(frozen=True)
class Hand:
    """All lengths are in heights of the letter body."""

    forms: dict[str, Form]
    right_to_left: bool
    slant: float
    width: float
    pen: float
    nib: float
    nib_angle: float
    letter_gap: float
    word_gap: float
    tremor: float

    def varied(self, rng: np.random.Generator, amount: float) -> "Hand":
        """The hand some pages on (a small `amount`), or a colleague of the same school."""
        return replace(
            self,
            forms={name: _bend(form, rng, amount) for name, form in self.forms.items()},
            slant=self.slant + rng.normal(0, amount / 2),
            width=self.width * np.exp(rng.normal(0, amount / 2)),
        )


def new_hand(rng: np.random.Generator, alphabet: Alphabet, right_to_left: bool) -> Hand:
    """Draw a scribe at random."""
    forms = {}
    for name, variants in alphabet.items():
        proportions = np.exp(rng.normal(0, (0.11, 0.07)))
        forms[name] = [stroke * proportions for stroke in variants[rng.integers(len(variants))]]
    return Hand(
        forms=forms,
        right_to_left=right_to_left,
        slant=rng.normal(0, 0.1),
        width=rng.uniform(0.8, 1.25),
        pen=rng.uniform(0.1, 0.23),
        nib=rng.uniform(0, 0.16),
        nib_angle=rng.uniform(0.3, 1.5) * (1 if right_to_left else -1),
        letter_gap=rng.uniform(-0.06, 0.16),
        word_gap=rng.uniform(0.3, 0.75),
        tremor=rng.uniform(0.02, 0.06),
    ).varied(rng, 0.05)


def _bend(form: Form, rng: np.random.Generator, amount: float) -> Form:
    # One smooth field moves all strokes, so that strokes that met still meet.
    waves, phases = rng.normal(0, 2.5, (2, 4)), rng.uniform(0, 2 * np.pi, 4)
    pull = rng.normal(0, amount * 0.7, (4, 2))
    return [
        points + np.sin(points @ waves + phases) @ pull + rng.normal(0, amount / 3, points.shape) for points in form
    ]


@cache
def _curve(points: int) -> np.ndarray:
    """The matrix that rounds a run of points by cutting its corners twice (Chaikin)."""
    basis = np.eye(points)
    for _ in range(2):
        a, b = basis[:-1], basis[1:]
        cut = np.stack([0.75 * a + 0.25 * b, 0.25 * a + 0.75 * b], axis=1).reshape(-1, points)
        basis = np.vstack([basis[:1], cut, basis[-1:]])
    return basis


@dataclass(frozen=True)
class Glyph:
    """One written letter. `left` counts from the line's start, `top` from its middle, in pixels."""

    letter: str
    word: int
    left: int
    top: int
    ink: np.ndarray


def _draw(hand: Hand, strokes: Form, letter_height: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    points = np.vstack(strokes)
    corner = np.floor((points.min(0) - hand.pen - hand.nib) * letter_height)
    size = np.ceil((points.max(0) + hand.pen + hand.nib) * letter_height - corner).astype(int)
    image = Image.new("L", (size[0] * OVERSAMPLE, size[1] * OVERSAMPLE))
    pen = ImageDraw.Draw(image)
    edge = np.array([np.cos(hand.nib_angle), np.sin(hand.nib_angle)]) * hand.nib / 2
    for stroke in strokes:
        radius = hand.pen * letter_height * OVERSAMPLE / 2 * rng.uniform(0.8, 1.2)
        load = int(rng.uniform(200, 255))
        for side in (-edge, edge):
            path = (((stroke + side) * letter_height - corner) * OVERSAMPLE).tolist()
            pen.line([(x, y) for x, y in path], load, max(1, round(2 * radius)))
            for x, y in path[::3] + path[-1:]:
                pen.ellipse((x - radius, y - radius, x + radius, y + radius), load)
    return np.asarray(image.reduce(OVERSAMPLE)), corner


def write_line(
    hand: Hand, words: list[str], letter_height: float, length: float, rng: np.random.Generator
) -> list[Glyph]:
    """Write as many of `words` as fit in `length` pixels, with letters `letter_height` pixels high."""
    sign = -1 if hand.right_to_left else 1
    glyphs: list[Glyph] = []
    cursor = 0.0
    for number, word in enumerate(words):
        written, lift = [], rng.normal(0, 0.04)
        for letter in word:
            size = np.exp(rng.normal(0, hand.tremor * 1.5, 2)) * (hand.width, 1)
            strokes = [_curve(len(s)) @ s * size for s in _bend(hand.forms[letter], rng, hand.tremor)]
            # Letters are spaced by their bodies: feet and flags run under and over neighbours.
            points = np.vstack(strokes)
            inner = points[(points[:, 1] > -0.2) & (points[:, 1] < 0.85), 0]
            low, high = inner.min(), inner.max()
            shift = cursor - (high if hand.right_to_left else low)
            slant, drop = hand.slant + rng.normal(0, hand.tremor), lift + rng.normal(0, hand.tremor) - 0.5
            placed = [np.c_[s[:, 0] + shift - slant * (s[:, 1] - 0.5), s[:, 1] + drop] for s in strokes]
            ink, corner = _draw(hand, placed, letter_height, rng)
            written.append(Glyph(letter, number, int(corner[0]), int(corner[1]), ink))
            gap = hand.pen + hand.nib / 2 + hand.letter_gap + rng.normal(0, 0.05)
            cursor += sign * (high - low + gap)
        if abs(cursor) * letter_height > length:
            break
        glyphs += written
        cursor += sign * hand.word_gap * rng.uniform(0.65, 1.35)
    return glyphs
