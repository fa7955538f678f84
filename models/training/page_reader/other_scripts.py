"""Pages in scripts other than Latin: real Arabic, and generated Hebrew, naskh and invented alphabets.

Each is ink on white, to be laid on a real ground.
"""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from sample_manuscripts.generator.alphabets import HEBREW, LATIN, Alphabet, invented
from sample_manuscripts.generator.hand import Hand, new_hand, write_line
from sample_manuscripts.generator.text import random_words
from scribe_cli.formats.images import read_image
from scribe_cli.segmentation.ink import INK_BAND, INK_BAND_IN_LETTER_HEIGHTS, darkness_of, ink_threshold, shrink

from .labels import STORED_LETTER_HEIGHT, LabelledPage, measure_lines, pitch_of_polylines

_WORD_ROWS = 6 * STORED_LETTER_HEIGHT  # a word is ink, 0 to 255, with the middle of its letters at half this height
_WORDS_A_HAND = 28
_PAGE = (640, 800)

# Strokes as in the generator's alphabets. A joining letter runs along the baseline from edge to edge.
_JOINING = [
    "0,.95 .5,.95; .3,.95 .32,.45; .3,1.4 .33,1.43",
    "0,.95 .5,.95; .3,.95 .32,.45; .15,0 .45,-.03",
    "0,.95 .45,.95; .3,.95 .25,-1",
    "0,.95 1.1,.95; .3,.95 .3,.55; .6,.95 .6,.5; .9,.95 .92,.35",
    "0,.95 .6,.9 1.1,.6; 1.1,.6 .6,.35 .3,.45",
    "0,.95 .8,.95; .5,.95 .2,.55 .45,.25 .7,.55 .4,.95; .45,-.2 .48,-.17",
    "0,.95 .8,.95; .3,.95 .45,.25 .7,.9 .5,1.15 .3,.95",
    "0,.95 1.4,.95; .35,.95 .9,.35 1.3,.6 1.1,.95",
    "0,.95 .9,.95; .9,.95 .8,.4 .3,0; .3,0 1.2,-.8",
    "0,.95 .8,.85; .4,.9 .2,.5 .5,.3 .75,.4",
    "0,.95 1.2,.95; .35,.95 .8,.35 1.15,.6 1,.95; .4,.85 .35,-.9",
    "0,.95 1,.95 1.55,.9 1.6,.4",
]
_ENDING = [
    ".1,-1 .15,.3 .2,.95",
    ".1,-1 .15,.3 .2,.95",
    ".55,.3 .6,1.1 .3,1.5 -.2,1.6",
    ".65,.9 .25,.8 .4,.4 .7,.7 .5,1.3 -.1,1.6",
    ".35,.2 .65,.8 0,.95",
    "1.2,.5 1.25,1.4 .5,1.7 0,1.3 .1,.7; .6,.4 .63,.43",
    "1.1,-1 1.2,1.2 .5,1.6 0,1.2 .1,.7",
    "1.8,.35 1.8,.95 .2,1 0,.5; .9,1.4 .93,1.43",
    ".3,.3 0,.8 .4,.95 .55,.65 .25,.25",
    ".7,.9 .45,.25 .2,.95 .1,1.1 .15,2",
    "1.4,.35 .9,.7 1.3,1.2 .6,1.6 0,1.3 .1,.7",
    ".1,.5 1,.55; 1,.55 0,1.2 .3,2 1.1,1.9",
]
_VOWELS = ["; .1,-.35 .6,-.6", "; .1,1.7 .6,1.45", "; .5,-.55 .35,-.7 .5,-.85 .55,-.5 .2,-.3"]


def _forms(names: str, drawn: list[str]) -> Alphabet:
    def strokes(form: str) -> list[np.ndarray]:
        return [np.array([point.split(",") for point in stroke.split()], float) for stroke in form.split(";")]

    return {name: [strokes(form)] for name, form in zip(names, drawn, strict=False)}


def _naskh(rng: np.random.Generator) -> tuple[Hand, list[str]]:
    """A hand like that of an Arabic book, and runs of joined letters for it to write."""
    vowelled = rng.choice([0, 0.2, 0.7])
    joining, ending = (
        _forms(names, [form + (rng.choice(_VOWELS) if rng.random() < vowelled else "") for form in drawn])
        for names, drawn in (("abcdefghijkl", _JOINING), ("ABCDEFGHIJKL", _ENDING))
    )
    hand = new_hand(rng, joining | ending, True)
    hand = replace(hand, letter_gap=-hand.pen - hand.nib / 2 - 0.05, word_gap=rng.uniform(0.05, 0.4))
    runs = ["".join(rng.choice(list(joining), rng.integers(4))) + rng.choice(list(ending)) for _ in range(40)]
    return hand, runs


def _looped(rng: np.random.Generator) -> Alphabet:
    """An invented alphabet of curves, loops and tall signs, where `invented` has straight strokes."""
    alphabet: Alphabet = {}
    for name in "ABCDEFGHIJKLMNOPQR":
        top, bottom = rng.choice([0, 0, 0, -0.9]), rng.choice([1, 1, 1, 1.8])
        width = rng.uniform(0.4, 1.1)
        turn = rng.uniform(0, 2 * np.pi) + np.linspace(0, rng.uniform(3.5, 7), 7)
        bowl = (0.5 + 0.55 * np.c_[np.cos(turn), np.sin(turn)]) * (width, 1)
        stroke = np.c_[rng.random(5), [0.5, *rng.permutation([top, bottom, *rng.random(2)])]] * (width, 1)
        alphabet[name] = [[[bowl], [stroke], [bowl, stroke]][rng.integers(3)]]
    return alphabet


def _written(hand: Hand, word: str, rng: np.random.Generator) -> np.ndarray:
    glyphs = write_line(hand, [word], STORED_LETTER_HEIGHT, np.inf, rng)
    left = min(glyph.left for glyph in glyphs)
    ink = np.zeros((2 * _WORD_ROWS, max(glyph.left + glyph.ink.shape[1] for glyph in glyphs) - left), np.uint8)
    for glyph in glyphs:
        patch = ink[_WORD_ROWS + glyph.top :, glyph.left - left :][: glyph.ink.shape[0], : glyph.ink.shape[1]]
        np.maximum(patch, glyph.ink, out=patch)
    return ink[_WORD_ROWS // 2 : -_WORD_ROWS // 2]


def _set_in_rows(
    words: list[np.ndarray], gap: float, direction: Literal["ltr", "rtl"] | None, rng: np.random.Generator
) -> LabelledPage:
    """A page of the words in random order, `gap` letter heights apart."""
    ink, baselines = np.zeros(_PAGE, np.uint8), []
    pitch, margin = STORED_LETTER_HEIGHT * np.exp(rng.uniform(np.log(1.9), np.log(4))), 4 * STORED_LETTER_HEIGHT
    for top in np.arange(STORED_LETTER_HEIGHT, _PAGE[0] - _WORD_ROWS - STORED_LETTER_HEIGHT, pitch):
        start = cursor = margin + int(rng.integers(2 * STORED_LETTER_HEIGHT))
        room, waves = _PAGE[1] - margin - (rng.integers(400) if rng.random() < 0.15 else 0), []
        sag, phase = rng.uniform(0, 0.35) * STORED_LETTER_HEIGHT, rng.uniform(0, 6)
        while cursor + (word := words[rng.integers(len(words))]).shape[1] < room:
            row = int(top + sag * np.sin(phase + cursor / 200))
            patch = ink[row : row + _WORD_ROWS, cursor : cursor + word.shape[1]]
            np.maximum(patch, word, out=patch)
            waves.append((cursor + word.shape[1], row + _WORD_ROWS / 2 + 0.4 * STORED_LETTER_HEIGHT))
            cursor += word.shape[1] + int(gap * STORED_LETTER_HEIGHT * rng.uniform(0.3, 1.5))
        if waves:
            baselines.append(np.array([(start, waves[0][1]), *waves], float))
    grey = 255 - cv2.convertScaleAbs(cv2.GaussianBlur(ink, (0, 0), 0.5), alpha=0.85)
    lines, letter_height = measure_lines(grey, baselines, ["main"] * len(baselines), STORED_LETTER_HEIGHT)
    return LabelledPage(grey, lines, letter_height, pitch, direction)


def generated_page(seed: int) -> LabelledPage:
    rng = np.random.default_rng([14, seed])
    script = rng.choice(["hebrew", "naskh", "latin", "invented"], p=[0.4, 0.28, 0.07, 0.25])
    direction: Literal["ltr", "rtl"] | None = None if script == "invented" else "ltr" if script == "latin" else "rtl"
    if script == "naskh":
        hand, texts = _naskh(rng)
    else:
        alphabet = {"hebrew": HEBREW, "latin": LATIN}.get(script) or (invented, _looped, _looped)[seed % 3](rng)
        hand, texts = new_hand(rng, alphabet, direction == "rtl"), random_words(rng, alphabet, _WORDS_A_HAND)
    hand = replace(hand, pen=hand.pen * rng.uniform(0.55, 1.1))
    page = _set_in_rows([_written(hand, text, rng) for text in texts], hand.word_gap, direction, rng)
    if script != "invented":
        return page
    # Most rounded scripts run from left to right. Angular ones resemble Hebrew too much to teach anything.
    return replace(page, shows_up=False, direction="ltr" if seed % 3 else None)


def _column_signs(rng: np.random.Generator) -> Alphabet:
    """Signs that each fill a square, of crossing bars or of a few brush curves, as in a script that runs downwards."""
    alphabet: Alphabet = {}
    flowing = rng.random()
    for name in map(chr, range(0x100, 0x140)):
        if rng.random() < flowing:
            strokes = [rng.random((rng.integers(3, 8), 2)) for _ in range(rng.integers(1, 4))]
        else:
            bars = [
                np.c_[np.sort(rng.random(2)) * 0.5 + (0, 0.5), np.full(2, rng.random())]
                for _ in range(rng.integers(3, 9))
            ]
            strokes = [bar[:, :: rng.choice([1, -1])] + rng.normal(0, 0.06, (2, 2)) for bar in bars]
        alphabet[name] = [[np.array([[0, 0.5], [0.2, 0.4]]), *(stroke * 1.2 - (0, 0.1) for stroke in strokes)]]
    return alphabet


def column_script_page(seed: int) -> LabelledPage:
    """With its columns laid level, as they are read. It has no way up, so it is not mistaken for a page on its side."""
    rng = np.random.default_rng([17, seed])
    signs = _column_signs(rng)
    hand = replace(new_hand(rng, signs, False), pen=rng.uniform(0.06, 0.13), nib=rng.uniform(0, 0.06))
    words = [_written(hand, text[:3], rng) for text in random_words(rng, signs, _WORDS_A_HAND)]
    return replace(_set_in_rows(words, 0.1, None, rng), shows_up=False)


def _ink_of(file: str) -> np.ndarray:
    """The ink of a scanned form at full strength, without the form's ruled border."""
    dark = darkness_of(read_image(Path(file)), 15)
    dark = cv2.convertScaleAbs(dark, alpha=130 / ink_threshold(dark))
    _, blots, stats, _ = cv2.connectedComponentsWithStats((dark > 50).view(np.uint8))
    ruled = stats[:, cv2.CC_STAT_WIDTH] > 14 * stats[:, cv2.CC_STAT_HEIGHT]
    ruled[0] = True
    return dark * ~ruled[blots]


def _thickened(ink: np.ndarray, pen: int) -> np.ndarray:
    """As if written with a reed, cut aslant and `pen` pixels broad."""
    return cv2.dilate(ink, np.eye(pen, dtype=np.uint8)[::-1].copy())


def arabic_page(files: list[str], seed: int) -> LabelledPage:
    """One writer's single words, set in rows."""
    rng = np.random.default_rng([15, seed])
    inks = [_thickened(_ink_of(file), 1 + seed % 5) for file in rng.choice(files, _WORDS_A_HAND)]
    inks = [ink for ink in inks if (ink > 100).sum() > 50]
    bands = [np.interp(INK_BAND, np.cumsum(ink.sum(1)) / ink.sum(), np.arange(len(ink))) for ink in inks]
    factor, words = INK_BAND_IN_LETTER_HEIGHTS * STORED_LETTER_HEIGHT / np.median(np.ptp(bands, axis=1)), []
    for ink in (shrink(each, factor) for each in inks):
        middle = cv2.GaussianBlur(
            ink.sum(1, np.float32)[:, None], (1, 0), 0, sigmaY=0.4 * STORED_LETTER_HEIGHT
        ).argmax()
        left, _, width, _ = cv2.boundingRect((ink > 60).view(np.uint8))
        if 0 < width < _PAGE[1] / 3:
            words.append(np.pad(ink, ((_WORD_ROWS // 2, _WORD_ROWS), (0, 0)))[middle:, left:][:_WORD_ROWS, :width])
    return _set_in_rows(words, rng.uniform(0.2, 1), "rtl", rng)


def arabic_paragraph(file: str, seed: int) -> LabelledPage:
    """A paragraph has no baselines. Its lines stand well apart on clean paper, so the crests of its ink serve."""
    ink = _thickened(_ink_of(file), 1 + seed % 4)
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink > 100).view(np.uint8))
    heights, areas = stats[1:, cv2.CC_STAT_HEIGHT], stats[1:, cv2.CC_STAT_AREA]
    ink = shrink(ink, 1.4 * STORED_LETTER_HEIGHT / np.quantile(heights, 0.5, weights=areas, method="inverted_cdf"))
    spread = cv2.GaussianBlur(
        ink.astype(np.float32), (0, 0), 2 * STORED_LETTER_HEIGHT, sigmaY=0.5 * STORED_LETTER_HEIGHT
    )
    crests = (spread >= cv2.dilate(spread, np.ones((STORED_LETTER_HEIGHT, 1), np.uint8))) & (
        spread > 0.3 * spread.max()
    )
    count, runs = cv2.connectedComponents(crests.view(np.uint8))
    spines = [np.argwhere(number == runs.T).astype(float)[::8] for number in range(1, count)]
    baselines = [spine + (0, 0.4 * STORED_LETTER_HEIGHT) for spine in spines if len(spine) > 3]
    grey = 255 - cv2.convertScaleAbs(ink, alpha=0.85)
    lines, letter_height = measure_lines(grey, baselines, ["main"] * len(baselines), STORED_LETTER_HEIGHT)
    return LabelledPage(
        grey, lines, letter_height, pitch_of_polylines(baselines, letter_height), "rtl", unlabelled=np.ones_like(grey)
    )
