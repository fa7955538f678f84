"""Writing as sums that add up over lines and pages, so that a passage, a page and a stint are compared alike."""

from dataclasses import dataclass

import numpy as np

from ..scoring.damping import Damping
from ..scoring.letter_style import letter_damping, letter_style
from ..scoring.style import LineStyle, StyleModel, pooled_conditions, style_model
from .conventions import CHOSEN
from .distances import Forms
from .pairs import Signature


@dataclass(frozen=True, eq=False)
class Sample:
    """The sums from which a Signature is made. They add up over lines, and over pages.

    `codes` is the sum of the encoder's codes and `code_squares` that of their squared lengths. `strokes` and
    `mirrored` are sums of line style. `conditions` has an entry for each page.
    """

    forms: Forms
    codes: np.ndarray
    code_squares: float
    strokes: np.ndarray
    mirrored: np.ndarray
    conditions: np.ndarray
    words: int

    @staticmethod
    def pooled(parts: list["Sample"]) -> "Sample":
        return Sample(
            forms=Forms.stack([part.forms for part in parts]).total(),
            codes=np.sum([part.codes for part in parts], 0),
            code_squares=sum(part.code_squares for part in parts),
            strokes=np.sum([part.strokes for part in parts], 0),
            mirrored=np.sum([part.mirrored for part in parts], 0),
            conditions=np.concatenate([part.conditions for part in parts]),
            words=sum(part.words for part in parts),
        )

    def signature(self, model: StyleModel | None = None, damping: Damping | None = None) -> Signature:
        """Under the shipped models, unless another of the line style, and `damping` of the letters', are given."""
        count = float(self.forms.counts.sum())
        mean = self.codes / count
        # The squared length that the mean would have without its sampling noise.
        noise = (self.code_squares / count - mean @ mean) / max(count - 1, 1)
        length = max(mean @ mean - noise, (1 - CHOSEN.most_code_noise) * (mean @ mean), 1e-9) ** 0.5
        style, mirrored = (model or style_model()).vectors(np.array([self.strokes, self.mirrored]))
        return Signature(
            forms=self.forms,
            letter_style=letter_style(self.forms.sums, self.forms.counts, damping or letter_damping()),
            code=mean / length,
            style=style,
            mirrored=mirrored,
            conditions=pooled_conditions(self.conditions),
            characters=np.array(int(count)),
            words=np.array(self.words),
        )


@dataclass(frozen=True, eq=False)
class Sampled:
    """A page from which any run of lines can be sampled: each character's shipped shape, departure from it and code."""

    kinds: np.ndarray
    kind_count: int
    departures: np.ndarray
    codes: np.ndarray
    starts: np.ndarray
    words: np.ndarray
    style: LineStyle

    def sample(self, first: int = 0, end: int | None = None) -> Sample:
        """Of the lines from `first` up to `end`, counted from 0."""
        end = len(self.words) if end is None else end
        rows = slice(self.starts[first], self.starts[end])
        codes, conditions = self.codes[rows].astype(np.float32), self.style.conditions.reshape(1).copy()
        conditions["writing"] = self.style.writing[first:end].sum()
        return Sample(
            forms=Forms.of(self.departures[rows].astype(np.float32), self.kinds[rows], self.kind_count),
            codes=codes.sum(0),
            code_squares=float(np.vdot(codes, codes)),
            strokes=self.style.lines[first:end].sum(0),
            mirrored=self.style.mirrored,
            conditions=conditions,
            words=int(self.words[first:end].sum()),
        )
