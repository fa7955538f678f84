"""Lines in which the owner of every pixel is known: generated letters, or real Arabic words set in a row."""

from dataclasses import replace

import numpy as np

from sample_manuscripts.generator.alphabets import HEBREW, LATIN, invented
from sample_manuscripts.generator.hand import Glyph, new_hand, write_line
from sample_manuscripts.generator.text import random_words
from scribe_cli.segmentation.strips import STRIP_HEIGHT

WIDTH = 384  # columns of a training line
UNKNOWN = -1
SQUARE, MINUSCULE, JOINED = range(3)
LETTERS = [*LATIN, *"jkvwyz.?", *HEBREW]

Drawn = dict[str, np.ndarray]
"""A training line: its ink, and what the cutter should say of it."""


def _lay(glyphs: list[Glyph], start: int, script: int) -> Drawn:
    """A line with some glyphs laid on it, from the column `start`.

    `offset` leads from each pixel to its letter's centre. `centre`, `space` and `letter` label every second column.
    """
    ink, offset = np.zeros((2, STRIP_HEIGHT + 120, WIDTH + 400), np.int16)
    columns = np.arange(WIDTH // 2) * 2 + 0.5
    centre, letter = np.zeros(WIDTH // 2), np.full(WIDTH // 2, UNKNOWN)
    words: dict[int, list[float]] = {}
    for glyph in glyphs:
        x, y = start + glyph.left, 60 + STRIP_HEIGHT // 2 + glyph.top
        height, width = glyph.ink.shape
        window = np.s_[y : y + height, x + 200 : x + 200 + width]
        core = glyph.ink[max(0, -glyph.top - 9) : -glyph.top + 5].max(0) > 90
        if not core.any() or ink[window].shape != glyph.ink.shape:
            continue
        left, right = x + np.flatnonzero(core)[[0, -1]]
        middle = (left + right) / 2
        offset[window] = np.where(glyph.ink > ink[window], np.rint(middle - x - np.arange(width)), offset[window])
        ink[window] = np.maximum(ink[window], glyph.ink)
        peak = np.exp(-0.5 * ((columns - middle) / 1.6) ** 2)
        centre = np.maximum(centre, peak)
        letter[peak > 0.4] = LETTERS.index(glyph.letter) if glyph.letter in LETTERS else UNKNOWN
        words.setdefault(glyph.word, []).extend((left, right))
    space = np.ones(WIDTH // 2)
    for edges in words.values():
        space[(columns > min(edges) + 0.5) & (columns < max(edges) - 0.5)] = 0
    inside = np.s_[60:-60, 200:-200]
    return {
        "ink": ink[inside].astype(np.uint8),
        "offset": offset[inside].clip(-40, 40).astype(np.int8),
        "centre": (centre * (1 - space)).astype(np.float32),
        "space": space.astype(np.float32),
        "letter": letter,
        "script": np.array(script),
    }


def generated(rng: np.random.Generator) -> Drawn:
    """A line of random words in a new hand: Hebrew, Latin or an invented alphabet."""
    script = rng.choice([SQUARE, MINUSCULE, UNKNOWN], p=[0.72, 0.2, 0.08])
    alphabet = invented(rng) if script == UNKNOWN else [HEBREW, LATIN][script]
    hand = new_hand(rng, alphabet, script == SQUARE).varied(rng, rng.uniform(0, 0.05))
    hand = replace(hand, letter_gap=rng.uniform(-0.1, 0.24), word_gap=rng.uniform(0.3, 0.8))
    length = rng.uniform(60, WIDTH) if rng.random() < 0.25 else WIDTH + 80
    glyphs = write_line(hand, random_words(rng, alphabet, 12), rng.uniform(12.5, 22), length, rng)
    margin = int(rng.integers(-30, 50))
    return _lay(glyphs, WIDTH - margin if hand.right_to_left else margin, script)


def joined(rng: np.random.Generator, words: list[np.ndarray]) -> Drawn:
    """A line of real Arabic words, each of which is given as a strip."""
    glyphs, cursor = [], 0
    while cursor < WIDTH and (not glyphs or rng.random() < 0.9):
        word = words[rng.integers(len(words))]
        inked = np.flatnonzero(word[25:55].max(0) > 90)
        if len(inked):
            word = word[:, inked[0] : inked[-1] + 1][:, :190]
            glyphs.append(Glyph("", len(glyphs), cursor, int(rng.integers(-2, 3)) - STRIP_HEIGHT // 2, word))
            cursor += word.shape[1] + int(rng.integers(5, 26))
    return _lay(glyphs, int(rng.integers(-20, 60)), JOINED)
