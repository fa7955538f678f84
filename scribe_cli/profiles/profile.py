"""A profile: enrolled hands, fitted once on all references and once without each fold of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..decision.calibration import Calibration
from ..decision.placebo import in_words
from ..decision.scores import Scores
from ..decision.verdicts import Judge
from ..errors import InputError, UsageError
from ..page import OTHER, Page
from ..results import Control
from ..scoring.features import Described
from ..scoring.model import Model, Read
from ..scoring.recipes import Recipe
from ..scoring.training_set import Arrays, under
from ..settings import Settings

FORMAT = 2
ALL = "all"


class ReferencePage(Settings, frozen=True):
    """Its `votes` and `misfits`, one a hand, are as held out. With no `fold` it could not be held out whole."""

    name: str
    page: int
    hand: int
    pixels: str
    fold: int | None
    characters: int
    transcribed: int
    votes: list[float]
    misfits: list[float]
    log10_lr: float | None
    rival_log10_lr: float | None


class Contents(Settings, frozen=True):
    """`others` counts the pages of the background, which is the rival `_other` if `rival_other`.

    `labels` is the fewest different labels on the references of a hand.
    """

    format: int
    version: str
    recipe: Recipe
    seed: int
    hands: tuple[str, ...]
    rival_other: bool
    own_background: bool
    others: int
    background_pages: int
    references: list[ReferencePage]
    controls: dict[str, list[Control]]
    labels: int
    warnings: list[str]


def check_claim(claim: str, hands: Sequence[str]) -> None:
    if claim not in hands:
        listed = ", ".join(hands[:12]) + ", ..." * (len(hands) > 12)
        raise UsageError(f'There is no scribe "{claim}" among these hands: {listed}.')


def tempered(logits: np.ndarray, temperature: float) -> np.ndarray:
    odds = np.exp((logits - logits.max(1, keepdims=True)).astype(float) / temperature)
    return odds / odds.sum(1, keepdims=True)


def tabulate(
    page: Page, read: Read, hands: tuple[str, ...], temperature: float = 1, kind_weights: np.ndarray | None = None
) -> Scores:
    """Scores without misfit. A letter is the transcription's where there is one, and else the recogniser's."""
    rows = list(page.walk())
    return Scores(
        page.path,
        page.number,
        hands,
        place=np.array([(line.number, word.number, c.number) for line, word, c in rows]),
        letter=np.array([c.letter or guess for (_, _, c), guess in zip(rows, read.letters, strict=True)], object),
        text=np.array([word.text for _, word, _ in rows], object),
        weight=np.ones(len(rows)) if kind_weights is None else kind_weights[read.kinds],
        p=tempered(read.logits, temperature),
        boxes=np.array([c.box for _, _, c in rows]),
        pixels=page.digest,
        label=page.label,
    )


def scored_rows(recipe: Recipe, letters: np.ndarray, chosen: set[str] | None = None) -> np.ndarray:
    left_out = set(recipe.leave_out)
    return np.array([letter not in left_out and (chosen is None or letter in chosen) for letter in letters.tolist()])


@dataclass(frozen=True, eq=False)
class Variant:
    """The profile as fitted on all references, or without one fold."""

    model: Model
    temperature: float
    kind_weights: np.ndarray
    judge: Judge


@dataclass(eq=False)
class Profile:
    """`load` gives the arrays under a prefix: `all`, `fold0`, `fold1`, ... or `gallery`."""

    contents: Contents
    load: Callable[[str], Arrays]
    path: str = ""
    sha256: str = ""
    _variants: dict[str, Variant] = field(default_factory=dict)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.contents.hands + (OTHER,) * self.contents.rival_other

    def reference(self, pixels: str | None) -> ReferencePage | None:
        matches = [page for page in self.contents.references if page.pixels == pixels]
        return min(matches, key=lambda page: page.fold is not None, default=None)

    def variant(self, pixels: str | None = None) -> Variant:
        """What a page with this hash is scored by: never a model that was fitted on it, if that can be had."""
        page = self.reference(pixels)
        return self.fitted(ALL if page is None or page.fold is None else f"fold{page.fold}")

    def fitted(self, name: str) -> Variant:
        if name not in self._variants:
            contents, arrays = self.contents, self.load(name)
            pages = [page for page in contents.references if f"fold{page.fold}" != name and page.votes]
            own = np.bincount([page.hand for page in pages], minlength=len(contents.hands))
            same = np.full(len(own), len(pages) + contents.background_pages)
            different = len(pages) - own + contents.background_pages + contents.others * contents.own_background
            calibration = Calibration(**under("calibration", arrays))
            judge = Judge(contents.hands, calibration, same, different, contents.controls[name])
            model = Model.from_arrays(contents.recipe, arrays)
            self._variants[name] = Variant(model, float(arrays["temperature"]), arrays["kind_weights"], judge)
        return self._variants[name]

    def score(self, pages: Sequence[Described], device: str = "cpu", letters: set[str] | None = None) -> Scores:
        """Layer 0 for one page, or for several as one body of writing, whose lines are numbered through."""
        digests = [described.page.digest for described in pages]
        pixels = next((digest for digest in digests if self.reference(digest)), digests[0])
        variant = self.variant(pixels)
        model, parts, features, kinds, lines = variant.model, [], [], [], 0
        for described in pages:
            read = model.read(described, device)
            scores = tabulate(described.page, read, self.columns, variant.temperature, variant.kind_weights)
            scores.place[:, 0] += lines
            lines = int(scores.place[-1, 0])
            kept = scored_rows(model.recipe, scores.letter, letters)
            parts.append(scores.take(kept))
            features.append(read.features[kept])
            kinds.append(read.kinds[kept])
        whole = Scores.joined(parts)
        if not len(whole):
            raise InputError(
                "None of the chosen letters was found. They need transcribed references.", "empty_selection"
            )
        passages = np.zeros(len(whole), int), whole.place[:, 0]
        misfit, line_misfit = model.typicality.misfit(np.concatenate(features), np.concatenate(kinds), *passages)
        return replace(whole, misfit=misfit, line_misfit=line_misfit, pixels=pixels)

    def notes(self, claim: str | None = None, pixels: str | None = None) -> list[str]:
        """What a reader must know of the validation behind any verdict."""
        contents = self.contents
        controls = [c for c in self.variant(pixels).judge.controls if claim is None or claim in c.hands]
        notes = in_words(list(contents.hands), controls)
        if claim and contents.controls[ALL] and not controls:
            notes = [f"The placebo control is unavailable for {claim}: it needs six pages."]
        if contents.rival_other and not contents.own_background:
            notes.append(
                "The only rival is a background of generated hands, so the votes run high; "
                "the verdict rests on typicality."
            )
        if any(page.fold is None for page in contents.references if claim in (None, contents.hands[page.hand])):
            notes.append("A hand with one reference page was validated only within that page.")
        elif contents.labels < 2:
            notes.append("Validation never went beyond one manuscript of a hand, as far as the labels show.")
        return notes
