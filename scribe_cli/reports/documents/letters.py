"""The sections of a report on one page that show its letters, words and lines."""

from collections.abc import Sequence

import numpy as np

from ...decision.letter_findings import LetterFinding, leaning, most_unlike_first
from ...description.choosing import FEWEST_SEEN, typical
from ...description.findings import fullest_lines
from ...description.hands import is_a_shape
from ...errors import UsageError
from ...formats.letter_names import spoken_name
from ...page import OTHER
from ...reading.specimens import PicturedLine
from ...results import SentenceScore, Verification, present
from .. import accounts
from ..document import Document
from ..exhibit import Exhibit
from ..plates import Cell, Row, Shown

_SPECIMENS = 3
_LETTERS_SHOWN = 8
_LETTERS_ON_THE_OTHER_SIDE = 2
_MOST_UNLIKE = 3
_LINES_SHOWN = 2
_MOST_WORDS = 16
_SENTENCES_TRIED = 5
QUESTIONED = "Questioned"
BAR_AND_SOURCE = "Each specimen has its letter or word underlined, above its page and line (l.)."


def _has_rivals(result: Verification) -> bool:
    return present(result.evidence).lines_nearest is not None or present(result.evidence).nearer != 0


def _departing(result: Verification, findings: list[LetterFinding]) -> list[LetterFinding]:
    """The letters that depart most from the hand, if its letter forms as a whole do."""
    likeness = present(result.evidence).likeness.get("misfit")
    fits = accounts.closeness(likeness) == "own" if likeness else result.verdict != "rejected"
    return [] if fits else most_unlike_first(findings)[:_MOST_UNLIKE]


def _what_decided(result: Verification, findings: list[LetterFinding]) -> list[LetterFinding]:
    """The letters that speak most for the verdict, and then a few that speak most against it."""
    unlike = most_unlike_first(findings)
    towards, away = (leaning(findings, way) for way in (True, False)) if _has_rivals(result) else (unlike[::-1], [])
    against = [*_departing(result, findings), *away[:_MOST_UNLIKE], *([] if result.verdict == "supported" else unlike)]
    first, last = (towards, against) if result.verdict == "supported" else (against, towards)
    first_letters = list({each.letter: each for each in first}.values())[: _LETTERS_SHOWN - _LETTERS_ON_THE_OTHER_SIDE]
    return list({each.letter: each for each in [*first_letters, *last, *findings]}.values())[:_LETTERS_SHOWN]


def _lean_in_words(result: Verification, finding: LetterFinding) -> str:
    rival, *more = result.weighed_against
    rival = "the others" if more or rival == OTHER else rival
    if leaning([finding], towards=True):
        return f"nearer to {result.claim} than to {rival}"
    return f"nearer to {rival}" if leaning([finding], towards=False) else "no nearer to one hand than to another"


def _letter_row(result: Verification, exhibit: Exhibit, finding: LetterFinding, departs: bool) -> Row:
    letter = finding.letter
    remarks = [f"{len(finding.rows)} in the questioned writing"]
    if departs:
        remarks.append(f"unlike {result.claim}'s")
    if _has_rivals(result) and not (departs and leaning([finding], towards=True)):
        remarks.append(_lean_in_words(result, finding))
    cells = [Cell([excerpt.specimen() for excerpt in typical(exhibit.excerpts[letter], _SPECIMENS)])]
    for hand in exhibit.hands:
        specimens = [model.specimen for model in hand.models(letter, _SPECIMENS)]
        cells.append(Cell(specimens) if len(specimens) > 1 else Cell([], "too few to show"))
    return Row(f"{spoken_name(letter)}: {'; '.join(remarks)}.", cells)


def add_letter_table(document: Document, result: Verification, exhibit: Exhibit, chosen: Sequence[str] | None) -> None:
    """Each letter of the page beside the same letter in each hand. The `chosen` ones, or those that decided."""
    findings = [each for each in exhibit.findings if len(exhibit.excerpts.get(each.letter, [])) >= FEWEST_SEEN]
    if missing := set(chosen or ()) - {each.letter for each in findings}:
        raise UsageError(f"This page has under {FEWEST_SEEN} of {', '.join(sorted(missing))}: too few for a plate.")
    if chosen:
        shown = [each for letter in chosen for each in findings if each.letter == letter]
    else:
        in_the_hands = [
            each for each in findings if all(len(hand.models(each.letter, 2)) > 1 for hand in exhibit.hands)
        ]
        shown = _what_decided(result, in_the_hands)
    if not shown:
        document.text(f"No letter occurs {FEWEST_SEEN} times in this writing, so none is shown as evidence.")
        return
    departing = {each.letter for each in _departing(result, findings)}
    caption = "Letters of the questioned writing beside those of the references"
    caption += "." if chosen else ", the most telling first. Any that tell the other way come last."
    caption += f" The specimens are typical ones, brought to one letter height. {BAR_AND_SOURCE}"
    caption += " The colour of the ink plays no part."
    if any(is_a_shape(each.letter) for each in shown):
        caption += " Without a transcription the writing is sorted by shape, and a shape need not be one letter."
    elif not any(character.letter for character in exhibit.found.page.characters):
        caption += " The questioned writing has no transcription, so its letters were named by machine."
    rows = [_letter_row(result, exhibit, each, each.letter in departing) for each in shown]
    document.plates("letters", [QUESTIONED, *(hand.name for hand in exhibit.hands)], rows, caption)


def add_every_letter(document: Document, result: Verification, exhibit: Exhibit) -> None:
    if not (_has_rivals(result) and exhibit.findings):
        return
    even = 1 / (len(result.weighed_against) + 1)
    rows = [
        [spoken_name(each.letter), str(len(each.rows)), f"{each.lean + even:.2f}", _lean_in_words(result, each)]
        for each in sorted(exhibit.findings, key=lambda each: -abs(each.pull))
    ]
    document.text(
        f"The vote of every letter that occurs {FEWEST_SEEN} times or more, as between the given hands alone:"
    )
    document.table([["Letter", "Count", "Vote", "Finding"], *rows], beside=2)


def _usual_sentences(sentences: list[SentenceScore]) -> list[SentenceScore]:
    """Those that are not short, from the one whose ratio is nearest to the middle of them all."""
    usual_length = np.median([len(sentence.words) for sentence in sentences])
    middle = np.median([present(sentence.log10_lr) for sentence in sentences])
    full = [sentence for sentence in sentences if len(sentence.words) >= usual_length]
    return sorted(full, key=lambda sentence: abs(present(sentence.log10_lr) - middle))


def _lines_showing(sentences: list[SentenceScore], exhibit: Exhibit) -> list[PicturedLine]:
    line_of = {character: shown for shown in exhibit.found.pictured.lines for character in shown.line.characters}
    boxes = (each.box for sentence in sentences for word in sentence.words for each in word.characters)
    numbers = (exhibit.character_in[box] for box in boxes if box in exhibit.character_in)
    return list(dict.fromkeys(line_of[exhibit.found.page.characters[number]] for number in numbers))


def add_lines(document: Document, result: Verification, exhibit: Exhibit) -> None:
    """Usual lines of the page above lines of each hand. Lines that do not fit the rest have a row of their own."""
    parts: dict[str, list[SentenceScore]] = {}
    for sentence in result.sentences:
        is_odd = any(first <= sentence.words[0].line <= last for first, last in result.odd_parts)
        heading = f"{QUESTIONED}, where it does not fit {result.claim}" if is_odd else QUESTIONED
        parts.setdefault(heading, []).append(sentence)
    lines = {heading: _lines_showing(_usual_sentences(part), exhibit)[:_LINES_SHOWN] for heading, part in parts.items()}
    lines |= {hand.name: fullest_lines(hand.hand, _LINES_SHOWN) for hand in exhibit.hands if hand.hand.lines}
    rows = [Row(heading, [Cell([each.specimen() for each in shown])], "lines") for heading, shown in lines.items()]
    document.plates(
        "lines",
        [],
        rows,
        "Typical lines of the questioned writing and of the references, brought to one letter height.",
    )


def add_votes_of_a_sentence(document: Document, result: Verification, exhibit: Exhibit, unit: str) -> None:
    """One sentence, word by word and character by character, to show how the votes are made."""
    # A scrap of one character is seldom a word, so of a few usual sentences the one with fewest is shown.
    sentence = min(
        _usual_sentences(result.sentences)[:_SENTENCES_TRIED],
        key=lambda each: sum(len(word.characters) == 1 for word in each.words),
    )
    characters = exhibit.found.page.characters
    excerpt_of = {excerpt.character: excerpt for excerpt in exhibit.found.pictured.characters()}
    words = []
    for word in sentence.words[:_MOST_WORDS]:
        scored = [
            (excerpt_of[characters[exhibit.character_in[each.box]]], each.p)
            for each in word.characters
            if each.box in exhibit.character_in
        ]
        if scored := [(excerpt, p) for excerpt, p in scored if excerpt.line is scored[0][0].line]:
            line, places = scored[0][0].line, [excerpt.first for excerpt, _ in scored]
            marks = [(excerpt.specimen().box, f"{p:.1f}".removeprefix("0")) for excerpt, p in scored]
            words.append(
                Shown(line.specimen(min(places), max(places) + 1), marks, f"word {word.word}: {word.soft:.2f}")
            )
    which = "The chosen passage" if len(result.sentences) == 1 else f"A typical {unit}"
    heading = f"{which}, from line {sentence.words[0].line}. Its soft vote is {sentence.soft:.2f}."
    document.plates(
        "votes-of-a-line",
        [],
        [Row(heading, [Cell(words, in_sequence=True)], "words")],
        f"How a vote is made, on words and characters as the machine cut them. "
        f"Under each character is its vote for {result.claim}, from 0 to 1. "
        f"The soft vote averages these over each word, and then over the words.",
    )
