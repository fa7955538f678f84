"""A profile: enrolled hands, fitted once on all their references and once without each fold of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..decision.placebo import placebo_notes, too_few_pages
from ..decision.scores import Scores
from ..descriptors.fingerprint import FingerprintIndex
from ..errors import InputError, UsageError
from ..page import Page, ReadingOverrides
from ..results import HandInfo, ProfileInfo
from ..scoring.agreement import HowRead, UsualScript, overrides_for
from ..scoring.features import PageFeatures
from . import migrations
from .contents import FINGERPRINTS, PASSAGE_TRIALS, TRIALS, ProfileContents, ReferencePage, fit_name
from .copies import fingerprints_from_arrays
from .fitted import FittedHands, ReferenceTrials, fit_from_arrays, has_line_styles

_MOST_HANDS_LISTED = 12


def check_claim(claim: str, hands: Sequence[str]) -> None:
    """Refuse a claim on a scribe who is not among the `hands`."""
    if claim not in hands:
        more = ["..."] if len(hands) > _MOST_HANDS_LISTED else []
        listed = ", ".join([*hands[:_MOST_HANDS_LISTED], *more])
        raise UsageError(f'There is no scribe "{claim}" among these hands: {listed}.')


@dataclass(eq=False)
class Profile:
    """`load` gives the arrays of one part, so that only the fit that is needed is read.

    `path` and `sha256` are those of its file, and are empty for a profile that was never saved.
    """

    contents: ProfileContents
    load: migrations.PartLoader
    path: str = ""
    sha256: str = ""
    _fits: dict[int | None, FittedHands] = field(default_factory=dict)

    def fitted(self, fold: int | None = None) -> FittedHands:
        """The fit on all the references, or the one without this fold."""
        if fold not in self._fits:
            passages = self.load(PASSAGE_TRIALS)
            self._fits[fold] = fit_from_arrays(
                self.contents,
                fold,
                self.load(fit_name(fold)),
                ReferenceTrials(**self.load(TRIALS)),
                ReferenceTrials(**passages) if passages else None,
                photographs_known=not migrations.is_before_format_3(self.contents),
            )
        return self._fits[fold]

    def fitted_for(self, copy_of: str | None) -> FittedHands:
        """The fit to judge a page by. If it is a copy of the reference with this hash, one that never saw that."""
        reference = self.reference(copy_of)
        return self.fitted(None if reference is None else reference.fold)

    @property
    def scored_hands(self) -> tuple[str, ...]:
        """The enrolled hands, and last the background if there is one."""
        return self.fitted().scorer.hands

    def reference(self, pixels: str | None) -> ReferencePage | None:
        """The reference whose image has this hash. Of several rows for one image, one that has no fold comes first."""
        matches = [page for page in self.contents.references if page.pixels == pixels]
        return min(matches, key=lambda page: page.fold is not None, default=None)

    @cached_property
    def _fingerprints(self) -> FingerprintIndex:
        return FingerprintIndex(fingerprints_from_arrays(self.load(FINGERPRINTS)))

    def references_shown(self, page: Page) -> list[ReferencePage]:
        """The references that this page is, or is a copy of, or shows part of."""
        if reference := self.reference(page.pixels_sha256):
            return [reference]
        matches = [] if page.fingerprint is None else self._fingerprints.copies_of(page.fingerprint)
        return [self.contents.references[match.index] for match in matches]

    def spans_folds(self, pages: Sequence[Page]) -> bool:
        """Whether these pages show references of several folds, so that no fit is free of them all."""
        return len({reference.fold for page in pages for reference in self.references_shown(page)}) > 1

    def copy_of(self, pages: Sequence[Page]) -> str | None:
        """The hash of the first reference that any of these pages shows."""
        return next((reference.pixels for page in pages for reference in self.references_shown(page)), None)

    def score(
        self, pieces: Sequence[PageFeatures], device: str = "cpu", letters: Sequence[str] | None = None
    ) -> Scores:
        """The scores of one page, or of several pieces of one, by a fit that never saw it if there is one."""
        pages = [features.page for features in pieces]
        copy_of = self.copy_of(pages)
        if copy_of is not None and self.spans_folds(pages):
            raise InputError(
                "This image shows several of the reference pages, and cannot be judged without them all. "
                "Question each by itself, or enrol again without them.",
                "reference",
            )
        return replace(self.fitted_for(copy_of).scorer.score(pieces, device, letters), copy_of=copy_of)

    def overrides_for(self, page: Page) -> ReadingOverrides:
        """What a questioned page must be read again with, to be read as the references were. Mostly they are empty."""
        scorer = self.fitted().scorer
        if migrations.may_have_joined_latin(self.contents, scorer.letter_model.classifier) and not page.script.joined:
            return ReadingOverrides(joined=True)
        references = [stored for stored in self.contents.stored if stored.hand < len(self.contents.hands)]
        usual = UsualScript.of([stored.direction for stored in references], [stored.joined for stored in references])
        how = HowRead.of(page)
        upside_down = scorer.styles is not None and how.looks_upside_down(scorer.styles.vectors)
        return overrides_for(how, usual, upside_down)

    def notes(self, claim: str | None = None, copy_of: str | None = None) -> list[str]:
        """What a reader must know of the validation behind a verdict on this `claim`, or on any."""
        contents = self.contents
        controls = self.fitted_for(copy_of).calibration.controls
        controls = [control for control in controls if claim is None or claim in control.hands]
        if claim and not controls and contents.controls[fit_name(None)]:
            notes = [too_few_pages(claim)]
        else:
            notes = placebo_notes(list(contents.hands), controls)
        if contents.has_background and not contents.own_background:
            notes.append(
                "No second scribe was given, so the votes say little. "
                "The verdict rests on how closely the writing keeps to this one hand."
            )
        if not has_line_styles(contents):
            source = "this profile itself" if contents.stored else "its references"
            notes.append(f"This profile is from another release, and judges by letters alone. Enrol {source} again.")
        if any(page.fold is None for page in contents.references if claim in (None, contents.hands[page.hand])):
            notes.append("A hand that has only one reference page could be tested only on parts of that page.")
        elif contents.fewest_labels < 2:
            notes.append(
                "The references of a hand seem to be from one manuscript, so its look in other books is unknown. "
                "If they are from several, give each page its shelfmark in a column named label."
            )
        return notes

    def _hand_info(self, hand: int) -> HandInfo:
        pages = [page for page in self.contents.references if page.hand == hand]
        held_out_votes = [page.votes[hand] for page in pages if page.votes]
        return HandInfo(
            name=self.contents.hands[hand],
            pages=len(pages),
            characters=sum(page.characters for page in pages),
            transcribed=sum(page.transcribed for page in pages),
            held_out_score=round(float(np.mean(held_out_votes)), 4) if held_out_votes else None,
        )

    def info(self, path: str) -> ProfileInfo:
        """What `scribe info` shows. `path` is the file's as the user gave it."""
        contents = self.contents
        class_names = self.fitted().scorer.letter_model.recogniser.names
        return ProfileInfo(
            path=path,
            sha256=self.sha256,
            format=contents.format,
            version=contents.version,
            recipe=contents.recipe.name,
            hands=[self._hand_info(hand) for hand in range(len(contents.hands))],
            letters=[name for name in class_names if name[:1].isalpha()],
            placebo=contents.controls[fit_name(None)],
            notes=self.notes(),
            warnings=contents.warnings,
        )
