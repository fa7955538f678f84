"""The report on one page, for `verify` and for `identify`."""

from dataclasses import replace

from msgspec import UNSET
from PIL import Image

from ... import __version__
from ...decision.conventions import CHOSEN
from ...page import Box
from ...profiles.building import profile_of_the_rest
from ...profiles.gallery import measure_quartiles
from ...profiles.profile import Profile
from ...reading.selection import keep, parse_letters
from ...results import Identification, Verification, present
from ...scoring.features import extract_features
from .. import pictures, plots, wording
from ..document import AS_THE_WIDTH_ALLOWS, TO_THE_FOOT, Document
from ..exhibit import Exhibit, find_characters
from ..originals import Originals, PageFound, origin_in
from ..publishing import for_print
from ..views import identification, verification
from . import letters
from .closing import close_attribution
from .explorer import add_explorer

_MOST_HANDS_VALIDATED = 12
_MOST_RANKED = 8
_TALL_PICTURE = 0.45
"""A picture whose height is more than this share of its width is fitted into what is left of the first page."""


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
        return originals.page(sought, reading)
    # Another release may have numbered the lines and words differently, so its passage is found by its boxes.
    whole = originals.page(sought, replace(reading, select=None))
    if whole is None:
        return None
    wanted = {whole.page.characters[number] for number in find_characters(p, whole.page).values()}
    return replace(whole, page=keep(whole.page, lambda _line, _word, character: character in wanted))


def _material(
    result: Verification | Identification, name: str, rivals: list[str], profile: Profile | None
) -> list[list[str]]:
    """The table of what was compared with what."""
    rows = [["Questioned", f"{wording.title(result)}: {result.n_characters:,} characters"]]
    if profile:
        references = profile.contents.references
        own = sum(profile.contents.hands[page.hand] == name for page in references)
        rows.append(["References", f"{wording.count(own, 'page')} of {name}, among {len(references)} enrolled"])
    return [*rows, ["Weighed against", wording.listing(rivals)]]


def _add_page(document: Document, picture: Image.Image, turned: int, caption: str) -> None:
    upright = picture.rotate(-turned, expand=True)
    is_tall = upright.height > _TALL_PICTURE * upright.width
    document.figure("page", upright, caption, height=TO_THE_FOOT if is_tall else AS_THE_WIDTH_ALLOWS)
    document.page_break()


def _add_sentences(document: Document, result: Verification) -> None:
    rows = [["No.", "Line", "Soft", "Majority", "log10 ratio"]]
    for number, sentence in enumerate(result.sentences, 1):
        votes = f"{sentence.soft:.2f}", f"{sentence.majority:.2f}"
        rows.append([str(number), str(sentence.words[0].line), *votes, wording.signed(sentence.log10_lr)])
    document.text("Every sentence, judged on its own. One line seldom holds enough for a verdict:")
    document.table(rows, beside=2)
    if len(result.sentences) > 1:
        chart = plots.along_text(result.sentences, verification.even_vote(result))
        document.figure("along-the-text", chart, "The votes along the text. The level line is an even vote.")


def _add_measurements(document: Document, exhibit: Exhibit) -> None:
    shown = zip(exhibit.shown_names, exhibit.hands, strict=False)
    columns = [(name, exhibit.gallery.measures[hand]) for name, hand in shown]
    letters.add_measurements(document, [*columns, ("This page", measure_quartiles([exhibit.page]))])


def _validation_table(profile: Profile, first_hand: int) -> list[list[str]]:
    contents = profile.contents
    rows = [["Hand", "Pages held out", "Supported", "Wrongly rejected", "Given to another hand"]]
    for hand in sorted(range(len(contents.hands)), key=lambda hand: hand != first_hand)[:_MOST_HANDS_VALIDATED]:
        own = [page for page in contents.references if page.hand == hand]
        ratios = [page.log10_lr for page in own if page.log10_lr is not None]
        rival_ratios = [page.rival_log10_lr for page in own if page.rival_log10_lr is not None]
        counts = (
            len(ratios),
            sum(ratio >= CHOSEN.decisive for ratio in ratios),
            sum(ratio <= -CHOSEN.decisive for ratio in ratios),
            sum(ratio >= CHOSEN.decisive for ratio in rival_ratios),
        )
        rows.append([contents.hands[hand], *map(str, counts)])
    return rows


def _add_validation(document: Document, profile: Profile, name: str, soft_vote: float, misfit: float | None) -> None:
    """How the references fared when held out, and where this page's `soft_vote` and `misfit` lie among them."""
    hand = profile.contents.hands.index(name)
    document.text(
        "Each reference page was judged by a model that had seen neither it nor the other pages of its fold. "
        "Finding no error in n pages still allows about 3 in n:"
    )
    document.table(_validation_table(profile, hand))

    held_out = [page for page in profile.contents.references if page.log10_lr is not None]
    own = [page for page in held_out if page.hand == hand]
    others = [page for page in held_out if page.hand != hand]
    own_votes, other_votes = ([page.votes[hand] for page in pages] for pages in (own, others))
    document.figure(
        "votes",
        plots.among_references(own_votes, other_votes, soft_vote, "Soft vote"),
        f"The soft vote for {name}, on this page and on each held-out reference page.",
    )
    if misfit is not None:
        own_misfits, other_misfits = ([page.misfits[hand] for page in pages if page.misfits] for pages in (own, others))
        document.figure(
            "misfit",
            plots.among_references(own_misfits, other_misfits, misfit, "Misfit"),
            f"Misfit: how steadily a page's letters depart from the forms of {name}. Lower is more typical. "
            "This test guards against hands that were never enrolled.",
        )


def _add_tinted_page(document: Document, result: Verification, exhibit: Exhibit) -> None:
    even = verification.even_vote(result)
    votes = [(present(word.box), word.by(result.vote)) for word in result.words()]
    add_explorer(document, result, exhibit, even)
    _add_page(
        document,
        pictures.tinted(pictures.text_area(exhibit.page, exhibit.photograph), votes, even),
        result.turned or 0,
        f"Each word tinted by its vote: blue leans towards {result.claim}; orange, in a frame, away. "
        "A deeper tint is a stronger lean.",
    )


def verification_document(result: Verification, originals: Originals) -> Document:
    provenance = present(result.provenance)
    profile, found, exhibit = originals.profile(provenance), _verified_page(result, originals), None
    if found and not profile and verification.is_against_rest(result):
        profile = profile_of_the_rest(found.source, provenance.writing, found.page, pictured=True)
    if found and profile:
        exhibit = Exhibit.of(
            found, extract_features(found.page), profile, result.claim, result.runner_up, _p_by_box(result)
        )

    (result,) = for_print([result])
    document = Document(f"Did {verification.claimed_hand(result)} write this?")
    votes = (
        f"soft {result.soft:.3f}, majority {result.majority:.3f}, weighted {result.weighted:.3f}; "
        f"the verdict draws on the {result.vote} vote"
    )
    document.table([*_material(result, result.claim, result.weighed_against, profile), ["Votes", votes]], header=False)
    document.lead(verification.conclusion(result))
    document.text(
        verification.strength(result), *wording.setting(result.setting), *result.warnings, *originals.warnings
    )
    if exhibit:
        _add_tinted_page(document, result, exhibit)
        letters.add_letter_table(document, exhibit, verification.even_vote(result))
    document.heading("From characters to the page")
    if exhibit:
        letters.add_typical_sentence(document, result, exhibit)
    _add_sentences(document, result)
    if exhibit:
        _add_measurements(document, exhibit)
    document.heading("Validation")
    if profile:
        _add_validation(document, profile, result.claim, result.soft, present(result.evidence).misfit)
    document.text(*wording.notes(result))
    close_attribution(document, present(result.provenance), profile)
    return document


def _identified_exhibit(result: Identification, found: PageFound, profile: Profile) -> Exhibit:
    """An identification does not keep each character's probability, so the page is scored again."""
    nearest, rival, *_ = [*(hand.scribe for hand in result.ranking), profile.scored_hands[-1]]
    features = extract_features(found.page, profile.contents.recipe.features)
    chosen = present(result.provenance).writing.letters
    scores = profile.score([features], letters=parse_letters(chosen) if chosen else None)
    assert scores.boxes is not None
    p = dict(zip(map(tuple, scores.boxes.tolist()), scores.p[:, scores.hands.index(nearest)], strict=True))
    return Exhibit.of(found, features, profile, nearest, rival, p)


def identification_document(result: Identification, originals: Originals) -> Document:
    provenance = present(result.provenance)
    profile = originals.profile(provenance)
    found = originals.page(origin_in(provenance, result.path, result.page), provenance.writing)
    exhibit = _identified_exhibit(result, found, profile) if found and profile else None

    (result,) = for_print([result])
    nearest = result.ranking[0]
    document = Document("Which scribe wrote this?")
    document.table(_material(result, nearest.scribe, [hand.scribe for hand in result.ranking], profile), header=False)
    document.lead(identification.conclusion(result))
    document.text(*wording.setting(result.setting), *result.warnings, *originals.warnings)
    document.table(identification.ranking_table(result, _MOST_RANKED))
    if exhibit and profile:
        picture = pictures.text_area(exhibit.page, exhibit.photograph).picture
        _add_page(document, picture, result.turned or 0, "The questioned writing.")
        letters.add_letter_table(document, exhibit, even=1 / len(profile.scored_hands))
        _add_measurements(document, exhibit)
    document.heading("Validation")
    if profile:
        _add_validation(document, profile, nearest.scribe, nearest.soft, misfit=None)
    document.text(*wording.notes(result))
    close_attribution(document, present(result.provenance), profile)
    return document
