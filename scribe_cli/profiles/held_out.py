"""What enrolment learns from its references, each scored by the fit that lacks its fold."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from ..arrays import at_most
from ..choices import Vote
from ..decision.claims import Passages, passages_of
from ..decision.rivalry import HeldOutLeads, Rivalry, fit_rivalry, fit_style_weight
from ..decision.scores import Scores
from ..decision.voting import leads, log_votes, winners
from ..scoring.letter_model import LetterModel
from .fitted import LeadModel
from .folds import FoldedPage
from .scorer import Scorer, probabilities

_TEMPERATURES = np.geomspace(0.4, 40, 25)
"""Those that are tried. Each is a fifth above the last, which is finer than the references can tell."""
_MOST_LOG_ODDS = 200_000
_PRIOR_CHARACTERS = 30
"""A rare letter class is taken to be as reliable as the rest, as if it had so many more characters."""
_LEAST_RELIABILITY = 0.01
"""Above 0, so that a word made only of unreliable letters still has a weighted vote."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A reference, or part of one, with its `scores` from the fit that lacks its fold.

    `letter_classes` has the class of each scored character under every fit, since each has clusters of its own.
    """

    folded: FoldedPage
    scores: Scores
    letter_classes: dict[LetterModel, np.ndarray]

    @property
    def hand(self) -> int:
        return self.folded.reference.hand

    @property
    def log_odds(self) -> np.ndarray:
        assert self.scores.log_odds is not None
        return self.scores.log_odds

    def calibrated(self, scorer: Scorer) -> "HeldOut":
        """With the temperature and the weights of a calibrated `scorer`, as a questioned page would have them."""
        assert scorer.class_weights is not None
        p = probabilities(self.log_odds, scorer.temperature)
        weight = scorer.class_weights[self.letter_classes[scorer.letter_model]]
        return replace(self, scores=replace(self.scores, p=p, weight=weight))


def _hand_of_characters(pages: list[HeldOut]) -> np.ndarray:
    return np.repeat([page.hand for page in pages], [len(page.scores) for page in pages])


def fit_temperature(pages: list[HeldOut]) -> float:
    """The softening that gives the characters' probabilities the least log loss, with every hand counting alike."""
    log_odds = np.concatenate([page.log_odds for page in pages])
    sample = at_most(_MOST_LOG_ODDS, log_odds.size)
    log_odds, hand = log_odds[sample], _hand_of_characters(pages)[sample]
    weights = 1 / np.bincount(hand)[hand]

    def loss(temperature: float) -> float:
        of_true_hand = probabilities(log_odds, temperature)[np.arange(len(hand)), hand]
        return float(-weights @ np.log(of_true_hand + 1e-9))

    return float(min(_TEMPERATURES, key=loss))


def class_reliabilities(pages: list[HeldOut], model: LetterModel) -> np.ndarray:
    """For each of the model's letter classes, how far above chance its characters are named rightly, from 0 to 1."""
    right = np.concatenate([winners(page.log_odds)[:, page.hand] for page in pages])
    letter_classes = np.concatenate([page.letter_classes[model] for page in pages])
    hand = _hand_of_characters(pages)
    weights = len(hand) / len(set(hand)) / np.bincount(hand)[hand]  # They average 1, and every hand counts alike.

    class_count = model.recogniser.class_count
    hits = np.bincount(letter_classes, weights * right, class_count)
    totals = np.bincount(letter_classes, weights, class_count)
    accuracy = (hits + _PRIOR_CHARACTERS * np.average(right, weights=weights)) / (totals + _PRIOR_CHARACTERS)
    chance = 1 / len(pages[0].scores.hands)
    return ((accuracy - chance) / (1 - chance)).clip(_LEAST_RELIABILITY).round(4)


def _lines_of(page: HeldOut, vote: Vote, enrolled_count: int) -> Passages:
    return passages_of(page.scores, vote, enrolled_count, page.scores.line_starts())


def _style_weight(pages: list[HeldOut], enrolled_count: int) -> float:
    """The line style's say beside the soft vote. It is 0 where the recipe gives it none."""
    by_page = [_lines_of(page, "soft", enrolled_count) for page in pages]
    style_log_odds = [lines.style_log_odds for lines in by_page if lines.style_log_odds is not None]
    if not style_log_odds:
        return 0.0
    return fit_style_weight(
        log_votes=log_votes(np.concatenate([lines.votes for lines in by_page])),
        style_log_odds=np.concatenate(style_log_odds),
        hand=np.repeat([page.hand for page in pages], [len(lines.characters) for lines in by_page]),
        characters=np.concatenate([lines.characters for lines in by_page]),
    )


def _rivalry(pages: list[HeldOut], vote: Vote, enrolled_count: int, style_weight: float) -> Rivalry:
    held_out_leads = []
    for page in pages:
        whole, lines = passages_of(page.scores, vote, enrolled_count), _lines_of(page, vote, enrolled_count)
        held_out_leads.append(
            HeldOutLeads(
                page=float(leads(whole.log_odds(style_weight))[0, page.hand]),
                lines=leads(lines.log_odds(style_weight))[:, page.hand],
                characters=lines.characters,
            )
        )
    return fit_rivalry(held_out_leads)


def fit_lead_model(pages: list[HeldOut], enrolled_count: int) -> LeadModel:
    """From the calibrated pages of the enrolled hands."""
    style_weight = _style_weight(pages, enrolled_count)
    return LeadModel(
        style_weight, {vote: _rivalry(pages, vote, enrolled_count, style_weight) for vote in get_args(Vote)}
    )
