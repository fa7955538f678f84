"""From a list of references to attributed pages, with their features."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..batches.collection import Provisional, each_page_in_agreement
from ..batches.workers import Batch, failure
from ..choices import ReadingOptions
from ..decision.conventions import CHOSEN
from ..errors import InputError
from ..formats.crops import is_crop_folder
from ..formats.manifest import Reference, check_names, read_hands
from ..formats.paths import PathLike
from ..formats.sources import Source, images_in, sources_of
from ..page import Page, left_out_warning
from ..reading import selection
from ..reading.pages import read_both
from ..results import Failure
from ..scoring.agreement import HowRead
from ..scoring.features import PageFeatures, extract_with_line_style
from ..scoring.letter_model import MOST_CHARACTERS, characters_a_hand
from ..scoring.recipes import Recipe
from ..scoring.shelving import Shelf, ShelvedPage, abridged
from ..scoring.training_set import AttributedPage
from ..scoring.units import check_unit
from .copies import counted_once

BADLY_READ = "badly_read"
_BLANK = "no_writing"
_MOST_PAGES_NAMED = 3
_MOST_FAILURES_NAMED = 5


class FailedReference(NamedTuple):
    failure: Failure
    hand: int


@dataclass(frozen=True, eq=False)
class ReferenceSet:
    """The references that could be read, each counted once.

    `labelled` are as their transcriptions cut and labelled them. `bare` are the same pages as their ink alone cuts
    them, if that was asked for, which is how `evaluate` tests them. A page's hand is a number into `hands`.
    `rows` has the place of each of those pages among the references as they were listed, and `failed_rows` that of
    each that `failed`.
    """

    hands: tuple[str, ...]
    labelled: list[AttributedPage]
    bare: list[AttributedPage]
    failed: list[FailedReference]
    warnings: list[str]
    rows: list[int]
    failed_rows: list[int]

    def first_empty_hand(self) -> int | None:
        """A hand of which no page could be used, if there is one."""
        return min(set(range(len(self.hands))) - {reference.hand for reference in self.labelled}, default=None)


class _BothWays(NamedTuple):
    labelled: PageFeatures
    bare: PageFeatures
    shelved: ShelvedPage | None = None


def hand_names(references: list[Reference]) -> tuple[str, ...]:
    """The scribes, in the order in which they are first listed."""
    return tuple(dict.fromkeys(reference.scribe for reference in references))


def list_background(others: PathLike | None) -> list[Reference]:
    """The scholar's own background: given as references are, or simply as a folder or list of pages."""
    if others is None:
        return []
    if Path(others).is_dir() and not (images_in(Path(others)) or is_crop_folder(Path(others))):
        return read_hands(Path(others))
    return [Reference(source, "others", str(source.file)) for source in sources_of(others)]


def _has_letters(page: Page) -> bool:
    return any(character.letter for character in page.characters)


def _read(recipe: Recipe, reading: ReadingOptions, bare_too: bool, source: Source) -> Provisional[_BothWays]:
    as_cut, labelled = read_both(source, reading)
    features = bare_features = extract_with_line_style(labelled, recipe.features)
    if bare_too and (as_cut is not labelled or _has_letters(as_cut)):
        bare_features = extract_with_line_style(as_cut.unlabelled(), recipe.features)
    return Provisional(_BothWays(features, bare_features), HowRead.of(labelled))


def _reading_warnings(pages: list[Page]) -> list[str]:
    """Each warning once, with the pages that it is about, and then one count of the lines that layouts left out."""

    def named(concerned: list[Page]) -> str:
        if len(concerned) > _MOST_PAGES_NAMED:
            return f"{len(concerned)} of the references"
        return ", ".join(page.name for page in concerned)

    pages_with: dict[str, list[Page]] = defaultdict(list)
    for page in pages:
        # Where a transcription did give letters, a few lines that it did not fit are no concern.
        for warning in page.warnings + (() if _has_letters(page) else page.unaligned):
            pages_with[warning].append(page)
    warnings = [f"{named(concerned)}: {warning}" for warning, concerned in pages_with.items()]
    if with_lines_left_out := [page for page in pages if page.left_out]:
        left_out = sum((Counter(page.left_out) for page in with_lines_left_out), Counter[str]())
        warnings.append(f"{named(with_lines_left_out)}: {left_out_warning(left_out)}")
    return warnings


def read_references(
    references: list[Reference],
    recipe: Recipe,
    reading: ReadingOptions,
    batch: Batch,
    *,
    bare_too: bool = False,
    hands: tuple[str, ...] = (),
    shelf: Shelf | None = None,
) -> ReferenceSet:
    """Read the references, and number their hands as they come, or as in `hands`. A badly read page is a failure.

    Given a `shelf`, pages are abridged as far as is needed to bound the memory, and there are no `bare_too`.
    """
    selection.check_options(reading)
    hands = hands or hand_names(references)
    warnings = check_names(list(hands))
    page_counts = Counter(reference.scribe for reference in references)

    def within_its_share(row: int, read: _BothWays) -> _BothWays:
        """A hand's pages share its characters equally. An only page stays whole, since it is held out in parts."""
        pages = page_counts[references[row].scribe]
        if shelf is None or pages == 1:
            return read
        features, shelved = abridged(read.labelled, characters_a_hand(MOST_CHARACTERS, len(hands)) / pages, shelf)
        return _BothWays(features, features, shelved)

    outcomes = each_page_in_agreement(
        partial(_read, recipe, reading, bare_too),
        [reference.source for reference in references],
        batch,
        "Reading the references",
        hands=[reference.scribe for reference in references],
        keep=within_its_share,
    )
    labelled, bare, failed, rows = [], [], [], []
    for row, (reference, outcome) in enumerate(zip(references, outcomes, strict=True)):
        hand = hands.index(reference.scribe)
        if isinstance(outcome, Failure):
            failed.append(FailedReference(outcome, hand))
        elif (coverage := outcome.labelled.page.coverage) and coverage.read < CHOSEN.least_read:
            failed.append(FailedReference(failure(reference.source, BADLY_READ, f"Only {coverage.in_words()}"), hand))
        else:
            rows.append(row)
            labelled.append(AttributedPage(outcome.labelled, hand, reference.group, outcome.shelved))
            bare.append(AttributedPage(outcome.bare, hand, reference.group, outcome.shelved))
    check_unit(recipe.name, recipe.unit, [reference.page for reference in labelled])
    groups, warnings_of_copies = counted_once(labelled, hands)
    return ReferenceSet(
        hands=hands,
        labelled=[replace(labelled[number], group=group) for number, group in groups.items()],
        bare=[replace(bare[number], group=group) for number, group in groups.items()],
        failed=failed,
        warnings=warnings + _reading_warnings([reference.page for reference in labelled]) + warnings_of_copies,
        rows=[rows[number] for number in groups],
        failed_rows=sorted(set(range(len(references))) - set(rows)),
    )


def _refuse_unreadable(references: ReferenceSet) -> None:
    broken = [failure for failure, _ in references.failed if failure.error.code not in (_BLANK, BADLY_READ)]
    if broken:
        first, *rest = broken
        names = ", ".join(failure.path for failure in rest[:_MOST_FAILURES_NAMED])
        more = f" ({len(rest)} more cannot be used: {names})" if rest else ""
        raise InputError(f"Reference {first.path}: {first.error.message}{more}", first.error.code)


def _refuse_empty_hand(references: ReferenceSet) -> None:
    if (empty := references.first_empty_hand()) is None:
        return
    name = references.hands[empty]
    for failed, hand in references.failed:
        if hand == empty and failed.error.code == BADLY_READ:
            raise InputError(f"No page of {name} was read well. {failed.path}: {failed.error.message}", BADLY_READ)
    raise InputError(f"No writing was found on any page of {name}.", _BLANK)


def usable_references(references: ReferenceSet) -> ReferenceSet:
    """The references, with a warning for each blank or badly read leaf. Any other failure is an error.

    A profile that silently lacked some of its references would mislead.
    """
    _refuse_unreadable(references)
    _refuse_empty_hand(references)
    passed_over = [
        f"{Path(failed.path).name} has no writing, and was passed over."
        if failed.error.code == _BLANK
        else f"{Path(failed.path).name} was read badly, and left out. {failed.error.message} "
        "To use it, correct its lines in scribe desk."
        for failed, _ in references.failed
    ]
    return replace(references, warnings=references.warnings + passed_over)
