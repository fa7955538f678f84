"""A column of writing on parchment, with the box of every letter."""

from dataclasses import dataclass

import cv2
import numpy as np

from .hand import Hand, write_line
from .text import hebrew_words


@dataclass(frozen=True)
class Letter:
    line: int
    word: int
    letter: str
    box: tuple[int, int, int, int]


@dataclass(frozen=True)
class Column:
    image: np.ndarray  # height x width x RGB
    text: list[str]
    letters: list[Letter]


def _mottle(rng: np.random.Generator, shape: tuple[int, int], grain: float) -> np.ndarray:
    coarse = rng.normal(size=(int(shape[0] / grain) + 2, int(shape[1] / grain) + 2))
    return cv2.resize(coarse.astype(np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)


def parchment(rng: np.random.Generator, shape: tuple[int, int], letter_height: float) -> np.ndarray:
    """Mottled skin with a crack and a seam of stitches, as float RGB."""
    height, width = shape
    shade = 1 + sum(depth * _mottle(rng, shape, grain) for depth, grain in ((0.03, 160), (0.015, 20), (0.015, 2)))
    marks = np.zeros(shape, np.uint8)
    rows = np.linspace(0, height * rng.uniform(0.3, 0.8), 40)
    crack = np.c_[rng.uniform(0.2, 0.8) * width + np.cumsum(rng.normal(0, 3, 40)), rows]
    cv2.polylines(marks, [crack.astype(np.int32)], False, 70, 1, cv2.LINE_AA)
    for y in range(int(letter_height), height, int(1.3 * letter_height)):
        cv2.line(
            marks, (int(letter_height / 3), y), (int(letter_height / 2), y + int(letter_height / 2)), 90, 2, cv2.LINE_AA
        )
    tone = np.array([222, 196, 150]) * rng.uniform(0.9, 1.05) + rng.normal(0, 4, 3)
    return (shade * (1 - marks / 255))[..., None] * tone


def write_column(hands: list[Hand], seed: int, letter_height: float = 22, length: int = 760) -> Column:
    """Write one line for each entry of `hands`, `length` pixels long at the most."""
    rng = np.random.default_rng(seed)
    pitch, margin = 2.6 * letter_height, int(3 * letter_height)
    shape = (int(len(hands) * pitch) + 2 * margin, length + 2 * margin)
    ground, ink = parchment(rng, shape, letter_height), np.zeros(shape, np.uint8)
    sag, phase = rng.uniform(0.1, 0.3) * letter_height, rng.uniform(0, 2 * np.pi)
    text, letters = [], []
    for line, hand in enumerate(hands, 1):
        middle = margin + (line - 0.5) * pitch
        ground[int(middle - 0.7 * letter_height), margin:-margin] *= 0.95  # dry-point ruling
        room = length * (rng.uniform(0.4, 0.8) if rng.random() < 0.12 else 1)
        words: dict[int, str] = {}
        for glyph in write_line(hand, hebrew_words(rng, length // int(letter_height)), letter_height, room, rng):
            x = shape[1] - margin + glyph.left
            y = int(middle + glyph.top + sag * np.sin(3 * x / length + phase))
            patch = ink[y : y + glyph.ink.shape[0], x : x + glyph.ink.shape[1]]
            np.maximum(patch, glyph.ink, out=patch)
            left, top, width, height = cv2.boundingRect((glyph.ink > 100).astype(np.uint8))
            box = (x + left, y + top, x + left + width, y + top + height)
            letters.append(Letter(line, glyph.word + 1, glyph.letter, box))
            words[glyph.word] = words.get(glyph.word, "") + glyph.letter
        text.append(" ".join(words.values()))
    cover = cv2.GaussianBlur(ink / 255, (0, 0), rng.uniform(0.5, 0.8))
    cover = np.clip(cover * (rng.uniform(0.9, 1.05) + 0.06 * _mottle(rng, shape, 5)), 0, 1)[..., None]
    image = ground * (1 - cover) + cover * np.array([48, 36, 28])
    return Column(np.clip(image, 0, 255).astype(np.uint8), text, letters)
