"""The one path from a page's features to its Scores. Questions, enrolment and evaluation all take it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..decision.scores import PageStyle, Piece, Scores
from ..errors import InputError
from ..numerics import softmax
from ..scoring.conditions import pooled_conditions
from ..scoring.features import PageFeatures
from ..scoring.hand_styles import HandStyles, line_vectors
from ..scoring.letter_model import ClassifiedCharacters, LetterModel
from ..scoring.style import style_model

NOTHING_SCORED = "empty_selection"


def probabilities(log_odds: np.ndarray, temperature: float) -> np.ndarray:
    """Characters x hands. A `temperature` above 1 softens them."""
    return softmax(log_odds.astype(float) / temperature)


@dataclass(frozen=True, eq=False)
class Scorer:
    """The models that score a page.

    `hands` are the enrolled hands, and last the background if there is one. Without `styles` there is no line style.
    The `temperature` and the `class_weights`, one for each letter class, are learnt from held-out references.
    """

    hands: tuple[str, ...]
    letter_model: LetterModel
    styles: HandStyles | None = None
    temperature: float = 1.0
    class_weights: np.ndarray | None = None

    def score(
        self,
        pages: Sequence[PageFeatures],
        device: str = "cpu",
        letters: Sequence[str] | None = None,
        *,
        votes_only: bool = False,
    ) -> Scores:
        """The scores of one page, or of several pieces of one, whose lines are then numbered through.

        With `letters`, only those are scored. With `votes_only`, the misfit and the line style are not measured.
        """
        scored, pieces, standard, letter_classes = [], [], [], []
        lines_before = 0
        for features in pages:
            classified = self.letter_model.classify(features, device)
            scores = self._character_scores(features, classified, lines_before)
            # A line's style is that of all its letters, so it cannot speak for some of them.
            if self.styles and not letters and not votes_only:
                scores = _with_line_styles(scores, features, self.styles)
            pieces.append(Piece(features.page.name, lines_before))
            lines_before = int(scores.line_numbers[-1])
            rows = self._rows_to_score(scores, letters)
            scored.append(scores.take(rows))
            standard.append(classified.standard[rows])
            letter_classes.append(classified.letter_classes[rows])
        scores = Scores.concatenated(scored)
        if not len(scores):
            raise InputError("None of the chosen letters was found. They need transcribed references.", NOTHING_SCORED)
        if votes_only:
            return scores

        typicality = self.letter_model.typicality
        as_one_passage = np.zeros(len(scores), int)
        misfit, line_misfit = typicality.misfit(
            np.concatenate(standard), np.concatenate(letter_classes), as_one_passage, scores.line_numbers
        )
        coverages = [features.page.coverage for features in pages if features.page.coverage]
        style = _page_style(pages, self.styles, typicality.hand_count)
        if letters and not style.is_mirror_image:
            # Nor can the page's style speak for them. It is kept only to show a mirror image, which gets no verdict.
            style = _page_style(pages, None, typicality.hand_count)
        return replace(
            scores,
            misfit=misfit,
            line_misfit=line_misfit,
            style=style,
            pieces=tuple(pieces) if len(pieces) > 1 else (),
            coverage=min(coverages, key=lambda coverage: coverage.read, default=None),
        )

    def _character_scores(self, features: PageFeatures, classified: ClassifiedCharacters, lines_before: int) -> Scores:
        """A row for every character. Its letter is the transcription's where there is one, or the recogniser's."""
        page = features.page
        characters = list(page.walk())
        weights = np.ones(len(characters))
        if self.class_weights is not None:
            weights = self.class_weights[classified.letter_classes]
        letters = [
            character.letter or guess for character, guess in zip(page.characters, classified.letters, strict=True)
        ]
        return Scores(
            path=page.path,
            page=page.number,
            hands=self.hands,
            place=np.array([(lines_before + line.number, word.number, c.number) for line, word, c in characters]),
            letter=np.array(letters, object),
            text=np.array([word.text for _, word, _ in characters], object),
            weight=weights,
            p=probabilities(classified.log_odds, self.temperature),
            boxes=np.array([character.box for character in page.characters]),
            log_odds=classified.log_odds,
            character_index=np.arange(len(characters)),
            pixels_sha256=page.pixels_sha256,
            label=page.label,
        )

    def _rows_to_score(self, scores: Scores, letters: Sequence[str] | None) -> np.ndarray:
        """True for each character that is among the `letters`, if any are chosen, and that the recipe scores."""
        left_out = set(self.letter_model.recipe.leave_out)
        return np.array([letter not in left_out and (letters is None or letter in letters) for letter in scores.letter])


def _with_line_styles(scores: Scores, features: PageFeatures, styles: HandStyles) -> Scores:
    """The `scores` of a whole page, in which each character has its line's similarity to each hand, and its votes."""
    lines = line_vectors(features)
    line_of_character = np.repeat(np.arange(len(lines)), [len(line.characters) for line in features.page.lines])
    votes = styles.votes(lines)
    return replace(
        scores,
        line_similarity=styles.similarity(lines)[line_of_character],
        style_log_odds=None if votes is None else votes[line_of_character],
    )


def _page_style(pieces: Sequence[PageFeatures], styles: HandStyles | None, enrolled_count: int) -> PageStyle:
    line_styles = [features.line_style for features in pieces]
    conditions = pooled_conditions(np.array([line_style.conditions for line_style in line_styles]))
    conditions["pages"] = 1  # The pieces of one page show no more of a hand's range than that page would.
    if styles is None:
        return PageStyle(np.full(enrolled_count, np.nan), np.full(enrolled_count, np.nan), conditions)
    stroke_sums = np.sum([(line_style.whole, line_style.mirrored) for line_style in line_styles], axis=0)
    similarity, mirrored = styles.similarity(style_model().vectors(stroke_sums))
    return PageStyle(similarity, mirrored, conditions)
