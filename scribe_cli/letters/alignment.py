"""Forced alignment of a transcription with the ink, by templates learnt from the page itself.

Word lengths give a first pairing; letter templates are fitted to it; the pairing is made again
with them, and so on. A line is always judged by templates from other lines, so text that does
not belong to the page cannot vouch for itself.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..descriptors.canvas import canvases
from ..descriptors.shape import gradient_maps
from ..formats.transcription import Token, tokens
from ..page import CROP_LETTER_HEIGHT, Character, Line, Page, Word
from .lattice import CONSUMES, FIRST_HALF, MERGED, SECOND_HALF, WHOLE, Lattice, Move, in_order
from .recut import halves, merged

_ROUNDS = 6
_FOLDS = 5
_DIMENSIONS = 36
_FREEDOM = 10  # degrees of it in the templates: the fewer, the more wear they forgive
_OFF_WIDTH = 0.45  # in logs; further from its letter's usual width, a crop is part of one or more than one
_DRIFT = 5  # lines that may be missing on both sides at once
_LONGEST_LINE = 600
_IMPOSSIBLE = -50.0
_SHORT_TEXT = 150  # characters; too few to learn templates from
# Mean log odds that a wrong text, bent to fit as well as it can, stays under.
_LEAST_OF_PAGE, _LEAST_OF_LINE, _LEAST_NEARBY, _LEAST_OF_LETTER = 0.7, 1.1, 0.6, -2.0


@dataclass(frozen=True)
class _Step:
    """One character of the result: a view of a cut character, and the sign paired with it, if any."""

    view: int
    character: int
    sign: int | None


def _views(page: Page) -> list[list[Character | None]]:
    whole = page.characters
    pairs: list[Character | None] = [None] * len(whole)
    parts: list[tuple[Character, Character] | None] = [None] * len(whole)
    if not page.script.vertical:
        pairs = [
            merged(a, b)
            if b and abs(a.origin[0] - b.origin[0]) < CROP_LETTER_HEIGHT * (6 if page.script.joined else 1.5)
            else None
            for line in page.lines
            for a, b in zip(line.characters, [*line.characters[1:], None], strict=True)
        ]
        if not page.script.joined:
            parts = [
                halves(character, (line.direction or page.script.direction) == "rtl", line.turn)
                for line, _, character in page.walk()
            ]
    return [list(whole), pairs, *([part and part[side] for part in parts] for side in (0, 1))]


def _describe(views: list[list[Character | None]]) -> tuple[np.ndarray, np.ndarray]:
    """Views x characters x features, and which views exist."""
    exists = np.array([[character is not None for character in view] for view in views])
    present = [character for view in views for character in view if character]
    shapes = gradient_maps(canvases([character.ink for character in present]), cells=5)
    count = exists.shape[1]
    shapes -= shapes[:count].mean(0)
    axes = np.linalg.eigh(shapes[:count].T @ shapes[:count])[1][:, -_DIMENSIONS:]
    sizes = np.log([character.ink.shape for character in present])
    rows = np.c_[shapes @ axes, (sizes - sizes[:count].mean(0)) * 0.3]
    features = np.zeros((*exists.shape, rows.shape[1]), np.float32)
    features[exists] = rows
    return features, exists


def _template_odds(samples: np.ndarray, signs: np.ndarray, kinds: int, rows: np.ndarray) -> np.ndarray:
    """Log odds of each sign against writing at large, from Student's t with one covariance.

    Under a Gaussian a stained letter is so far from every template that it counts against its own.
    """
    counts = np.bincount(signs, minlength=kinds)
    means = np.eye(kinds, dtype=np.float32)[signs].T @ samples / (counts[:, None] + 1.0)
    ridge = 0.02 * np.eye(samples.shape[1])
    scatter = samples - means[signs]
    within = (scatter.T @ scatter + ridge) / (len(samples) + 1)
    overall = (samples.T @ samples + ridge) / (len(samples) + 1)
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    points, centres = rows @ whiten, means @ whiten
    distance = np.square(points).sum(-1, keepdims=True) - 2 * points @ centres.T + np.square(centres).sum(1)
    at_large = np.square(rows @ np.linalg.inv(np.linalg.cholesky(overall)).T).sum(-1, keepdims=True)
    nearer = (rows.shape[-1] + _FREEDOM) * np.log((_FREEDOM + at_large) / (_FREEDOM + distance))
    odds = (nearer + np.linalg.slogdet(overall)[1] - np.linalg.slogdet(within)[1]) / 2
    return np.clip(0.5 * odds, -3.5, 3) * counts / (counts + 2.0)


class _Aligner:
    def __init__(self, page: Page, texts: list[list[Token]], recut: bool) -> None:
        self.page, self.texts = page, texts
        self.views = _views(page)
        self.features, self.exists = _describe(self.views)
        self.exists[1:] &= recut
        self.widths = np.log([[c.ink.shape[1] if c else 1 for c in view] for view in self.views])
        self.starts = np.cumsum([0] + [len(line.characters) for line in page.lines])
        self.opens = np.array([character is word.characters[0] for _, word, character in page.walk()], int)
        self.kinds = {sign: n for n, sign in enumerate(sorted({token.sign for text in texts for token in text}))}
        self.signs = [np.array([self.kinds[token.sign] for token in text], int) for text in texts]
        self.shares = np.bincount(np.concatenate(self.signs)) / sum(map(len, texts))
        self.fit = np.where(self.exists[..., None], np.zeros(len(self.kinds), np.float32), _IMPOSSIBLE)

    def _lattice(self, pairs: list[tuple[int, int]]) -> Lattice:
        def padded(rows: list[np.ndarray]) -> np.ndarray:
            table = np.zeros((len(rows), max(2, *map(len, rows))), int)
            for row, values in zip(table, rows, strict=True):
                row[: len(values)] = values
            return table

        ink = [np.arange(self.starts[line], self.starts[line + 1]) for line, _ in pairs]
        signs = [self.signs[text] for _, text in pairs]
        opens = [np.array([token.opens_word for token in text]) for text in self.texts]
        lengths = [np.array([len(row) for row in rows]) for rows in (ink, signs)]
        table = padded(ink)
        return Lattice(
            table, self.opens[table], lengths[0], padded(signs), padded([opens[t] for _, t in pairs]), lengths[1]
        )

    def pair_lines(self) -> list[tuple[int, int]]:
        lines, texts = len(self.page.lines), len(self.texts)
        low, high = min(0, texts - lines) - _DRIFT, max(0, texts - lines) + _DRIFT
        gains = np.full((lines, texts), -np.inf)
        for first in range(0, lines, 32):
            rows = range(first, min(first + 32, lines))
            pairs = [(a, b) for a in rows for b in range(max(0, a + low), min(texts, a + high + 1))]
            lattice = self._lattice(pairs)
            shorter = np.minimum(lattice.ink_length, lattice.sign_length)
            gains[tuple(np.transpose(pairs))] = lattice.solve(self.fit)[0] + 0.7 * shorter + 3
        return in_order(gains)

    def align(self, pairs: list[tuple[int, int]]) -> list[list[_Step]]:
        lattice = self._lattice(pairs)
        moves = lattice.solve(self.fit)[1]
        lines = []
        for index, (line, _) in enumerate(pairs):
            steps = []
            for move, ink, sign in lattice.path(moves, index):
                character = int(self.starts[line]) + ink
                if move == Move.SPLIT:
                    steps += [_Step(FIRST_HALF, character, sign), _Step(SECOND_HALF, character, sign + 1)]
                elif CONSUMES[move][0]:
                    steps.append(
                        _Step(MERGED if move == Move.MERGE else WHOLE, character, None if move == Move.STRAY else sign)
                    )
            lines.append(steps)
        return lines

    def learn(self, pairs: list[tuple[int, int]], lines: list[list[_Step]]) -> None:
        found = [
            (step.view, step.character, self.signs[text][step.sign], line)
            for (line, text), steps in zip(pairs, lines, strict=True)
            for step in steps
            if step.sign is not None
        ]
        view, character, sign, line = np.array(found, int).reshape(-1, 4).T
        fold = np.repeat(np.arange(len(self.page.lines)), np.diff(self.starts)) % _FOLDS
        agreed = self.fit[view, character, sign] > -1.5
        for held_out in np.unique(fold):
            use = agreed & (line % _FOLDS != held_out)
            samples, rows = self.features[view[use], character[use]], self.features[:, fold == held_out]
            self.fit[:, fold == held_out] = _template_odds(samples, sign[use], len(self.kinds), rows)
        # Templates forgive much, so a minim could pass for an m but for its width.
        counts = np.bincount(sign, minlength=len(self.kinds))
        usual = np.bincount(sign, self.widths[view, character], len(counts)) / counts.clip(1)
        self.off_width = np.abs(self.widths[..., None] - usual) * (counts > 0)
        self.fit -= 4 * (self.off_width - 0.3).clip(0, 0.6)
        self.relative = self.fit - np.log(np.exp(self.fit) @ self.shares)[..., None]
        self.fit[~self.exists] = _IMPOSSIBLE

    def _along(self, table: np.ndarray, text: int, steps: list[_Step]) -> np.ndarray:
        return np.array([0 if s.sign is None else table[s.view, s.character, self.signs[text][s.sign]] for s in steps])

    def odds(self, text: int, steps: list[_Step]) -> np.ndarray:
        """How much more each character looks like its sign than like the text's signs at large. Wear cancels out."""
        return self._along(self.relative, text, steps)

    def trusted(self, text: int, steps: list[_Step]) -> np.ndarray:
        """A letter is kept when it and its neighbours look right, or when every word of a short text fits."""
        odds = self.odds(text, steps)
        paired = np.array([step.sign is not None for step in steps])
        if len(self.opens) < _SHORT_TEXT:
            opens = [(self.opens[s.character], s.view, s.sign) for s in steps]
            return paired & (opens == [(token.opens_word, WHOLE, n) for n, token in enumerate(self.texts[text])])
        near = np.convolve(np.pad(odds, 3, "reflect"), np.ones(7) / 7, "valid")
        paired &= self._along(self.off_width, text, steps) < _OFF_WIDTH
        # A letter too rare to have a template has odds near 0, and rests on its neighbours alone.
        return (
            paired & (odds > _LEAST_OF_LETTER) & (near + 0.35 * odds > _LEAST_NEARBY) & (odds.mean() > _LEAST_OF_LINE)
        )

    def relabel(self, line: Line, text: int, steps: list[_Step], trusted: np.ndarray) -> Line:
        """The line recut and labelled where the alignment is trusted, and left as it was elsewhere."""
        made: list[tuple[Character, Token | None, bool]] = []
        sure = {(step.character, step.view) for step, kept in zip(steps, trusted, strict=True) if kept}
        for step, kept in zip(steps, trusted, strict=True):
            token = self.texts[text][step.sign] if kept and step.sign is not None else None
            opens = bool(self.opens[step.character]) and step.view != SECOND_HALF
            if kept or (
                step.view >= FIRST_HALF and {(step.character, FIRST_HALF), (step.character, SECOND_HALF)} & sure
            ):
                made.append((self.views[step.view][step.character], token, opens))  # type: ignore[arg-type]
            elif step.view != SECOND_HALF:
                for index in range(step.character, step.character + 1 + (step.view == MERGED)):
                    made.append((self.page.characters[index], None, bool(self.opens[index])))
        starts = [0] + [
            n for n, ((_, before, _), (_, token, opens)) in enumerate(pairwise(made), 1)
            if (token.opens_word if token and (before or token.opens_word) else opens)
        ]  # fmt: skip
        words = []
        for number, (start, end) in enumerate(pairwise([*starts, len(made)]), 1):
            characters = tuple(
                replace(character, number=n, letter=token.letter if token else None)
                for n, (character, token, _) in enumerate(made[start:end], 1)
            )
            words.append(Word(number, characters, next((token.word for _, token, _ in made[start:end] if token), None)))
        return replace(line, words=tuple(words))


def align(page: Page, transcription: list[str] | None = None) -> Page:
    """The page with letters and word texts from a transcription, or else from its lines' own text.

    Touching letters are cut apart and broken ones joined where the text shows them to be.
    """
    given = transcription if transcription is not None else [line.text or "" for line in page.lines]
    texts = [tokens(text, page.script.joined and page.script.right_to_left)[:_LONGEST_LINE] for text in given]
    if not any(texts):
        return page
    misfit = replace(page, unaligned=("The transcription does not fit the characters as cut, and was not used.",))
    if len(texts) > 4 * len(page.lines) + 40:
        return misfit
    aligner = _Aligner(page, texts, recut=not page.settled)
    pairs = [(n, n) for n, text in enumerate(texts) if text]
    steps: list[list[_Step]] = []
    for round_ in range(_ROUNDS):
        if transcription is not None and round_ in (0, _ROUNDS // 2):
            pairs = aligner.pair_lines()
        if not pairs:
            return misfit
        steps = aligner.align(pairs)
        aligner.learn(pairs, steps)
    trusted = [aligner.trusted(text, each) for (_, text), each in zip(pairs, steps, strict=True)]
    odds = np.concatenate([aligner.odds(text, each) for (_, text), each in zip(pairs, steps, strict=True)])
    if len(page.characters) >= _SHORT_TEXT and odds.mean() < _LEAST_OF_PAGE:
        return misfit
    lines = list(page.lines)
    for (line, text), each, sure in zip(pairs, steps, trusted, strict=True):
        if sure.any():
            lines[line] = replace(aligner.relabel(lines[line], text, each, sure), text=given[text])
    unmatched = [str(line.number) for line in lines if not any(word.text for word in line.words)]
    notes = [f"No line of the transcription fits line {', '.join(unmatched)}."] if unmatched and transcription else []
    return replace(page, lines=tuple(lines), unaligned=tuple(notes))
