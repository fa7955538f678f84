"""A profile: enrolled hands, fitted once on all references and once without each fold of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..decision.claims import Judge
from ..decision.placebo import in_words
from ..decision.scores import PageStyle, Scores
from ..descriptors.fingerprint import Fingerprints
from ..errors import InputError, UsageError
from ..page import OTHER, Page, ReadingOverrides
from ..scoring.bearings import Bearing, Custom, following
from ..scoring.features import Described
from ..scoring.hand_styles import HandStyles, line_vectors
from ..scoring.model import Model, Read
from ..scoring.recipes import Recipe
from ..scoring.style import pooled_conditions, style_model
from ..scoring.training_set import Arrays, under
from ..shipped import model_hash
from .contents import ALL, STYLE_MODEL, Contents, ReferencePage
from .judging import judge_of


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


def with_line_styles(scores: Scores, described: Described, styles: HandStyles | None) -> Scores:
    """The `scores` of a whole page, with each line's similarity to each hand and its votes."""
    if styles is None:
        return scores
    lines, sizes = line_vectors(described), [len(line.characters) for line in described.page.lines]
    votes = np.repeat(styles.votes(lines), sizes, 0) if styles.bias.size else None
    return replace(scores, line_style=np.repeat(styles.similarity(lines), sizes, 0), style_votes=votes)


def page_style(pages: Sequence[Described], styles: HandStyles | None, hands: int) -> PageStyle:
    """Of one page, or of several pieces of one."""
    each = [page.style for page in pages]
    conditions = pooled_conditions(np.array([style.conditions for style in each]))
    conditions["pages"] = 1
    if styles is None:
        return PageStyle(np.full(hands, np.nan), np.full(hands, np.nan), conditions)
    sums = np.sum([(style.whole, style.mirrored) for style in each], axis=0)
    similarity, mirrored = styles.similarity(style_model().vectors(sums))
    return PageStyle(similarity, mirrored, conditions)


def scored_rows(recipe: Recipe, letters: np.ndarray, chosen: set[str] | None = None) -> np.ndarray:
    left_out = set(recipe.leave_out)
    return np.array([letter not in left_out and (chosen is None or letter in chosen) for letter in letters.tolist()])


@dataclass(frozen=True, eq=False)
class Variant:
    """The profile as fitted on all references, or without one fold."""

    model: Model
    temperature: float
    kind_weights: np.ndarray
    styles: HandStyles | None
    judge: Judge


@dataclass(eq=False)
class Profile:
    """`load` gives the arrays under a prefix: `all`, `fold0`, `fold1`, ..., `trials`, `copies`, `ink` or `gallery`."""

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

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        stored = self.load("copies")
        return Fingerprints(np.split(stored["words"], stored["ends"][:-1]) if stored else [])

    def references_shown(self, page: Page) -> list[ReferencePage]:
        """The references that this page is, or is a copy of, or shows part of."""
        if same := self.reference(page.digest):
            return [same]
        matches = [] if page.fingerprint is None else self._fingerprints.shared(page.fingerprint)
        return [self.contents.references[match.index] for match in matches]

    @property
    def has_line_styles(self) -> bool:
        """Those that were fitted under another model of line style are of no use with this one."""
        return self.contents.models.get(STYLE_MODEL) == model_hash(STYLE_MODEL)

    def variant(self, pixels: str | None = None) -> Variant:
        """What the reference with this hash is scored by: never a model that was fitted on it, if that can be had."""
        page = self.reference(pixels)
        return self.fitted(None if page is None else page.fold)

    def fitted(self, fold: int | None = None) -> Variant:
        """On all the references, or without one fold."""
        name = ALL if fold is None else f"fold{fold}"
        if name not in self._variants:
            arrays = self.load(name)
            self._variants[name] = Variant(
                model=Model.from_arrays(self.contents.recipe, arrays),
                temperature=float(arrays["temperature"]),
                kind_weights=arrays["kind_weights"],
                styles=HandStyles(**under("styles", arrays)) if self.has_line_styles else None,
                judge=judge_of(self.contents, name, fold, arrays, self.load("trials")),
            )
        return self._variants[name]

    def score(self, pages: Sequence[Described], device: str = "cpu", letters: set[str] | None = None) -> Scores:
        """Layer 0 for one page, or for several as one body of writing, whose lines are numbered through."""
        shown = [reference for described in pages for reference in self.references_shown(described.page)]
        if len({reference.fold for reference in shown}) > 1:
            raise InputError(
                "This image shows several of the reference pages, and cannot be judged without them all. "
                "Question each by itself, or enrol again without them.",
                "reference",
            )
        copy_of = shown[0].pixels if shown else None
        variant = self.variant(copy_of)
        styles = None if letters else variant.styles  # a line's style is that of all its letters
        model, parts, features, kinds, lines = variant.model, [], [], [], 0
        for described in pages:
            read = model.read(described, device)
            scores = tabulate(described.page, read, self.columns, variant.temperature, variant.kind_weights)
            scores = with_line_styles(scores, described, styles)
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
        style = page_style(pages, styles, len(self.contents.hands))
        coverage = min(filter(None, (each.page.coverage for each in pages)), key=lambda each: each.read, default=None)
        return replace(whole, misfit=misfit, line_misfit=line_misfit, style=style, copy_of=copy_of, coverage=coverage)

    def reading_for(self, described: Described) -> ReadingOverrides:
        """What a questioned page must be read again with, if anything, to be read as the references were."""
        page, variant = Bearing.of(described), self.fitted()
        stored = [each for each in self.contents.stored if each.hand < len(self.contents.hands)]
        custom = Custom.of([each.direction for each in stored], [each.joined for each in stored])
        if self.contents.format < 3 and variant.model.classifier.get("joined") and not page.joined:
            return ReadingOverrides(
                joined=True
            )  # such references may be in Latin cursive, which was once cut as joined
        return following(page, custom, variant.styles is not None and page.looks_upside_down(variant.styles.vectors))

    def notes(self, claim: str | None = None, pixels: str | None = None) -> list[str]:
        """What a reader must know of the validation behind any verdict."""
        contents = self.contents
        controls = [c for c in self.variant(pixels).judge.controls if claim is None or claim in c.hands]
        notes = in_words(list(contents.hands), controls)
        if claim and contents.controls[ALL] and not controls:
            notes = [f"The placebo control is unavailable for {claim}: it needs six pages."]
        if contents.rival_other and not contents.own_background:
            notes.append("No rival is enrolled, so the votes say little; the verdict rests on typicality.")
        if not self.has_line_styles:
            source = "its references" if contents.format < 3 else "this profile itself"
            notes.append(f"This profile is from another release, and judges by letters alone. Enrol {source} again.")
        if any(page.fold is None for page in contents.references if claim in (None, contents.hands[page.hand])):
            notes.append("A hand with one reference page was validated only within that page.")
        elif contents.labels < 2:
            notes.append("Validation never went beyond one manuscript of a hand, as far as the labels show.")
        return notes
