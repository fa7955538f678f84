"""Writing reduced to what is needed to compare it with any other.

A `ComparablePage` gives the `WritingSums` of any of its lines. Those add up over lines and pages, so that a passage,
a page and a stint are compared alike. Their `Signature` is what goes into a trial.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from ..decision.conventions import CHOSEN
from ..decision.distances import DepartureSums
from ..numerics import LinearDiscriminant
from ..scoring.conditions import pooled_conditions
from ..scoring.damping import Damping
from ..scoring.features import PageFeatures, as_float32
from ..scoring.letter_style import letter_damping, letter_style
from ..scoring.style import LineStyle, StyleModel, style_model
from ..shipped import shipped


@dataclass(frozen=True, eq=False)
class ShippedShapes:
    """Letter classes that serve for any script: clusters of shapes. `models/background.md` is their card.

    The `recogniser` works on standard features. `forms` (classes x dimensions) are the means after `whitening`.
    """

    recogniser: LinearDiscriminant
    whitening: np.ndarray
    forms: np.ndarray


@cache
def shipped_shapes() -> ShippedShapes:
    with np.load(shipped("models/background.npz")) as stored:
        recogniser = LinearDiscriminant(stored["codebook_weights"], stored["codebook_bias"])
        return ShippedShapes(recogniser, stored["codebook_whiten"], stored["codebook_centres"])


@dataclass(frozen=True, eq=False)
class Signature:
    """Some writing as it goes into a trial. In a stack of signatures, each field has a leading axis."""

    departure_sums: DepartureSums
    """From the shipped shapes."""
    letter_style: np.ndarray
    """The same, as one damped vector."""
    embedding: np.ndarray
    """The direction of the mean of its characters' embeddings."""
    style: np.ndarray
    """The vector of its line style."""
    mirrored: np.ndarray
    """That of its mirror image."""
    conditions: np.ndarray
    characters: np.ndarray
    words: np.ndarray

    @staticmethod
    def stack(signatures: Sequence["Signature"]) -> "Signature":
        arrays = {
            field.name: np.array([getattr(signature, field.name) for signature in signatures])
            for field in fields(Signature)
            if field.name != "departure_sums"
        }
        return Signature(DepartureSums.stack([signature.departure_sums for signature in signatures]), **arrays)

    def _arrays(self) -> list[np.ndarray]:
        sums = self.departure_sums
        return [sums.sums, sums.counts, *(getattr(self, field.name) for field in fields(self)[1:])]

    def empty_stack(self, count: int) -> "Signature":
        """Room for so many signatures like those of this stack, to be filled in by slices."""
        sums, counts, *rest = (np.empty((count, *array.shape[1:]), array.dtype) for array in self._arrays())
        return Signature(DepartureSums(sums, counts), *rest)

    def __setitem__(self, index: slice, stack: "Signature") -> None:
        for own, given in zip(self._arrays(), stack._arrays(), strict=True):
            own[index] = given

    def __getitem__(self, index: int | slice | np.ndarray) -> "Signature":
        return Signature(**{field.name: getattr(self, field.name)[index] for field in fields(self)})


@dataclass(frozen=True, eq=False)
class WritingSums:
    """The sums from which a Signature is made.

    `embeddings` is the sum of the characters' embeddings, and `squared_embeddings` that of their squared lengths.
    `strokes` and `mirrored` are stroke sums. `conditions` has an entry for each page.
    """

    departure_sums: DepartureSums
    embeddings: np.ndarray
    squared_embeddings: float
    strokes: np.ndarray
    mirrored: np.ndarray
    conditions: np.ndarray
    words: int

    @staticmethod
    def pooled(pieces: list["WritingSums"]) -> "WritingSums":
        return WritingSums(
            departure_sums=DepartureSums.stack([piece.departure_sums for piece in pieces]).total(),
            embeddings=np.sum([piece.embeddings for piece in pieces], 0),
            squared_embeddings=sum(piece.squared_embeddings for piece in pieces),
            strokes=np.sum([piece.strokes for piece in pieces], 0),
            mirrored=np.sum([piece.mirrored for piece in pieces], 0),
            conditions=np.concatenate([piece.conditions for piece in pieces]),
            words=sum(piece.words for piece in pieces),
        )

    def _mean_embedding(self, characters: float) -> np.ndarray:
        """Divided by the length that it would have without sampling noise, so that a few words are not less alike."""
        mean = self.embeddings / characters
        squared_length = mean @ mean
        noise = (self.squared_embeddings / characters - squared_length) / max(characters - 1, 1)
        return mean / max(squared_length - noise, (1 - CHOSEN.most_embedding_noise) * squared_length, 1e-9) ** 0.5

    def signature(self, model: StyleModel | None = None, damping: Damping | None = None) -> Signature:
        """Under the shipped models, unless another `model` of the line style or `damping` of the letters is given."""
        departures = self.departure_sums
        characters = float(departures.counts.sum())
        style, mirrored = (model or style_model()).vectors(np.array([self.strokes, self.mirrored]))
        return Signature(
            departure_sums=departures,
            letter_style=letter_style(departures.sums, departures.counts, damping or letter_damping()),
            embedding=self._mean_embedding(characters),
            style=style,
            mirrored=mirrored,
            conditions=pooled_conditions(self.conditions),
            characters=np.array(int(characters)),
            words=np.array(self.words),
        )


@dataclass(frozen=True, eq=False)
class ComparablePage:
    """A page without its ink.

    For each character it has its class among the shipped shapes, its departure from that shape and its embedding,
    the last two in half precision. `line_starts` has the first character of each line, and last their number.
    `line_words` counts each line's words.
    """

    letter_classes: np.ndarray
    departures: np.ndarray
    embeddings: np.ndarray
    line_starts: np.ndarray
    line_words: np.ndarray
    line_style: LineStyle

    @staticmethod
    def of(features: PageFeatures, line_style: LineStyle | None = None) -> "ComparablePage":
        """The page's own line style is taken, unless another is given."""
        shapes, standard, lines = shipped_shapes(), as_float32(features.standard), features.page.lines
        letter_classes = shapes.recogniser.log_odds(standard).argmax(1)
        return ComparablePage(
            letter_classes=letter_classes,
            departures=(standard @ shapes.whitening - shapes.forms[letter_classes]).astype(np.float16),
            embeddings=features.embeddings,
            line_starts=np.cumsum([0] + [len(line.characters) for line in lines]),
            line_words=np.array([len(line.words) for line in lines]),
            line_style=line_style or features.line_style,
        )

    @property
    def line_count(self) -> int:
        return len(self.line_words)

    def sums(self, top: int = 0, end: int | None = None) -> WritingSums:
        """Of the lines from `top` up to `end`, counted from 0. By default, of all."""
        end = self.line_count if end is None else end
        rows = slice(self.line_starts[top], self.line_starts[end])
        embeddings = self.embeddings[rows].astype(np.float32)
        departures = self.departures[rows].astype(np.float32)
        conditions = self.line_style.conditions.reshape(1).copy()
        conditions["writing"] = self.line_style.writing[top:end].sum()
        return WritingSums(
            departure_sums=DepartureSums.of(departures, self.letter_classes[rows], len(shipped_shapes().forms)),
            embeddings=embeddings.sum(0),
            squared_embeddings=float(np.vdot(embeddings, embeddings)),
            strokes=self.line_style.lines[top:end].sum(0),
            mirrored=self.line_style.mirrored,
            conditions=conditions,
            words=int(self.line_words[top:end].sum()),
        )
