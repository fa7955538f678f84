"""The report on one page, for `verify` and for `identify`."""

from dataclasses import replace

from msgspec import UNSET

from ... import __version__
from ...decision import attribution
from ...page import Box
from ...profiles.building import profile_of_the_rest
from ...profiles.profile import Profile
from ...reading.selection import chooses_other_writing, parse_letters, with_only
from ...results import Identification, Verification, present
from ...scoring.features import extract_features
from .. import accounts, pictures, plots, wording
from ..document import Document
from ..exhibit import Exhibit, find_characters
from ..originals import Originals, PageFound, origin_in
from ..publishing import for_print
from ..views import identification, verification
from . import letters, measurements
from .closing import close_attribution
from .explorer import add_explorer
from .validation import add_validation, track_record

_MOST_RANKED = 8


def _p_by_box(result: Verification) -> dict[Box, float]:
    """The probability of each character that has a box. Those of another tool's scores may have none."""
    return {c.box: c.p for word in result.words() for c in word.characters if c.box is not UNSET}


def _verified_page(result: Verification, originals: Originals) -> PageFound | None:
    """The writing that was verified, read again."""
    p, provenance = _p_by_box(result), present(result.provenance)
    if not p:
        return None
    sought, reading = origin_in(provenance, result.path, result.page), provenance.writing
    if not reading.select or provenance.version == __version__:
        return originals.page(sought, reading, result.label)
    # Another release may have numbered the lines and words differently, so its passage is found by its boxes.
    whole = originals.page(sought, replace(reading, select=None), result.label)
    if whole is None:
        return None
    wanted = {whole.page.characters[number] for number in find_characters(p, whole.page).values()}
    return replace(whole, page=with_only(whole.page, wanted))


def _exhibit(result: Verification, found: PageFound, profile: Profile, originals: Originals) -> Exhibit:
    return Exhibit.of(found, profile, result.claim, result.runner_up, _p_by_box(result), originals.of)


def _material(result: Verification | Identification, name: str, rivals: list[str], profile: Profile | None) -> str:
    """What was compared with what."""
    questioned = f"{wording.subject(result)}: {wording.count(result.n_characters, 'character')}"
    if profile is None or not profile.path:
        return f"{questioned}, compared with {name}."
    pages = sum(profile.contents.hands[page.hand] == name for page in profile.contents.references)
    others = f", and with {wording.listing(rivals)}" if rivals else ""
    return f"{questioned}, compared with {wording.count(pages, 'reference page')} of {name}{others}."


def _unit(result: Verification) -> str:
    """What its sentences are called."""
    if result.provenance is not UNSET and result.provenance.writing.select:
        return "passage"
    return "line" if result.provenance is UNSET or result.provenance.sentences == "lines" else "sentence"


def _add_marked_page(document: Document, result: Verification, exhibit: Exhibit) -> None:
    area, sides = (
        pictures.text_area(exhibit.found.page, exhibit.found.photograph),
        list(map(accounts.side_of, result.sentences)),
    )
    unit, who = _unit(result), result.claim
    writing = present(result.provenance).writing
    is_a_part = bool(writing.select or chooses_other_writing(writing))
    add_explorer(document, result, exhibit, area)
    document.photograph(
        "page",
        pictures.marked(area, list(zip(result.sentences, sides, strict=True)), framed=is_a_part),
        f"The questioned writing, with each {unit} judged on its own, against all other scribes, known or not. "
        f"A solid blue mark leans towards {who} by "
        f"two to one or more ({sides.count(1)} of {len(sides)}), and a broken red one leans away ({sides.count(-1)}). "
        "A lean is less than a verdict, and a few lines may lean the wrong way by chance.",
        exhibit.found.citation,
    )


def _add_sentences(document: Document, result: Verification) -> None:
    unit = _unit(result)
    rows = [["Line" if unit == "line" else "From line", "Soft vote", "Majority vote", "Evidence"]]
    for sentence in result.sentences:
        votes = f"{sentence.soft:.2f}", f"{sentence.majority:.2f}"
        rows.append([str(sentence.words[0].line), *votes, wording.signed(sentence.log10_lr)])
    document.text(
        f"The majority vote counts the words in which most characters go to {result.claim}. The weighted vote gives "
        "more say to the letters that best told the references apart.",
        f"The votes and the weight of evidence of each {unit} on its own:",
    )
    document.table(rows, beside=2)
    if len(result.sentences) > 1:
        chart = plots.along_text(result.sentences, verification.even_vote(result), unit)
        caption = f"The votes for {result.claim} along the text. A vote on the level line favours no hand."
        document.chart("along-the-text", chart, caption)


def _add_evidence(document: Document, result: Verification, exhibit: Exhibit, originals: Originals) -> None:
    letters.add_lines(document, result, exhibit)
    letters.add_letter_table(document, result, exhibit, originals.letters)
    _add_marked_page(document, result, exhibit)
    columns = [(letters.QUESTIONED, measurements.of_a_page(exhibit.found.pictured))]
    columns += [(shown.name, measurements.of_a_hand(shown.hand)) for shown in exhibit.hands if shown.hand.pages]
    remark = measurements.NOT_THE_VERDICT
    if any(len(shown.hand.groups) > measurements.MOST_PAGES for shown in exhibit.hands):
        remark += f" A hand is measured on at most {measurements.MOST_PAGES} of its pages."
    measurements.add_measurements(document, columns, remark)


def _add_figures(document: Document, ratio: str, profile: Profile | None, originals: Originals) -> None:
    document.heading("How far to trust it")
    document.text(f"{ratio} {wording.KEY_TO_STRENGTH}")
    if profile and len(profile.contents.references) > 1:
        document.text(track_record(profile))
    document.text(*originals.warnings)


def _add_checks(
    document: Document, result: Verification | Identification, claim: Verification | None, profile: Profile | None
) -> None:
    document.heading("The references")
    if profile and claim and len(profile.contents.references) > 1:
        add_validation(document, profile, claim)
    document.text(*result.notes)
    if how_read := [*wording.how_it_was_read(result), *result.warnings]:
        document.heading("What was read")
        document.text(*how_read)


def verification_document(result: Verification, originals: Originals) -> Document:
    provenance = present(result.provenance)
    profile, found = originals.profile(provenance), _verified_page(result, originals)
    if found and not profile and accounts.is_against_rest(result):
        profile = profile_of_the_rest(found.source, provenance.writing, found.page, pictured=True)
    exhibit = _exhibit(result, found, profile, originals) if found and profile else None

    (result,) = for_print([result])
    document = Document(f"Did {accounts.claimed_hand(result)} write this?")
    document.text(_material(result, result.claim, result.weighed_against, profile))
    document.account(accounts.of_verification(result))
    _add_figures(
        document, " ".join([verification.strength(result), *wording.setting(result.setting)]), profile, originals
    )
    if exhibit:
        _add_evidence(document, result, exhibit, originals)
    _add_checks(document, result, result, profile)
    document.heading("The figures in detail")
    document.text(
        f"{wording.weight(result.log10_lr)}. The question is whether {result.claim} wrote it. {wording.KEY_TO_RATIOS}",
        f"Votes for {result.claim}: {verification.votes(result)}. {verification.key_to_votes(result)}",
    )
    if exhibit:
        letters.add_votes_of_a_sentence(document, result, exhibit, _unit(result))
    _add_sentences(document, result)
    if exhibit:
        letters.add_every_letter(document, result, exhibit)
    close_attribution(document, present(result.provenance), profile)
    return document


def _claim_of_the_nearest(result: Identification, found: PageFound, profile: Profile) -> Verification:
    """An identification does not keep its lines and characters, so the page is scored again."""
    chosen, nearest = present(result.provenance).writing.letters, result.ranking[0]
    features = extract_features(found.page, profile.contents.recipe.features)
    scores = profile.score([features], letters=parse_letters(chosen) if chosen else None)
    grounds = attribution.Grounds(profile.fitted_for(scores.copy_of).calibration, nearest.setting)
    claim = attribution.verification(scores, nearest.scribe, result.vote or "soft", "lines", grounds)
    claim.provenance = result.provenance
    return claim


def identification_document(result: Identification, originals: Originals) -> Document:
    provenance = present(result.provenance)
    profile = originals.profile(provenance)
    found = originals.page(origin_in(provenance, result.path, result.page), provenance.writing, result.label)
    claim = _claim_of_the_nearest(result, found, profile) if found and profile else None

    (result,) = for_print([result])
    nearest, *rivals = (hand.scribe for hand in result.ranking)
    document = Document("Which scribe wrote this?")
    document.text(_material(result, nearest, rivals, profile))
    document.account(accounts.of_identification(result))
    _add_figures(document, identification.strength(result), profile, originals)
    document.table(identification.ranking_table(result, _MOST_RANKED))
    document.note(wording.KEY_TO_RATIOS)
    if claim and found and profile:
        _add_evidence(document, claim, _exhibit(claim, found, profile, originals), originals)
    _add_checks(document, result, claim, profile)
    close_attribution(document, present(result.provenance), profile)
    return document
