"""Claims on enrolled hands: from a page's scores to trials, and through `decide` to ratios."""

from dataclasses import dataclass

import numpy as np

from ..choices import Setting, Vote
from ..scoring.conditions import pooled_conditions
from .calibration import Calibration
from .conventions import CHOSEN
from .scores import WHOLE, Scores, passage_means
from .trials import Stream, Trials
from .verdicts import Decision, decide, too_short
from .voting import leads, log_votes, vote_passages


@dataclass(frozen=True, eq=False)
class Passages:
    """What is measured of each of some passages of one page. Every array has a row for each passage.

    `votes` and `style_log_odds` have a column for each of the scores' hands, and the `streams` one for each enrolled
    hand. `characters` and `words` are counts, and so is `lines`: those over which the streams were averaged.
    """

    votes: np.ndarray
    style_log_odds: np.ndarray | None
    streams: dict[Stream, np.ndarray]
    characters: np.ndarray
    words: np.ndarray
    lines: np.ndarray

    def log_odds(self, style_weight: float) -> np.ndarray:
        """Passages x hands, by the letters' vote and the line style together, up to a constant."""
        by_style = 0 if self.style_log_odds is None else style_weight * self.style_log_odds
        return log_votes(self.votes) + by_style


def passages_of(scores: Scores, vote: Vote, enrolled_count: int, starts: np.ndarray = WHOLE) -> Passages:
    """The passages that begin at the rows in `starts`. By default the whole page is one."""
    tally = vote_passages(scores, starts)
    missing = np.full((len(starts), enrolled_count), np.nan)

    def means(values: np.ndarray | None) -> np.ndarray:
        return missing if values is None else passage_means(values, starts)

    if len(starts) == 1:
        # The whole page was measured as one, which is surer than the mean of its lines.
        style = missing if scores.style is None else scores.style.similarity[None]
        misfit = means(scores.misfit)
        lines = np.ones(1)
    else:
        style = means(scores.line_similarity)
        misfit = means(scores.line_misfit)
        last_rows = starts + tally.characters - 1
        lines = (scores.line_numbers[last_rows] - scores.line_numbers[starts] + 1).clip(1)
    return Passages(
        votes=tally.by(vote),
        style_log_odds=None if scores.style_log_odds is None else means(scores.style_log_odds),
        streams={"style": style, "misfit": misfit},
        characters=tally.characters,
        words=tally.words,
        lines=lines,
    )


def _page_conditions(scores: Scores, calibration: Calibration) -> np.ndarray:
    if scores.style is not None:
        return scores.style.conditions
    # Another tool's scores say nothing of the photograph, so it is taken to be like the references'.
    conditions = pooled_conditions(calibration.reference_conditions)
    conditions["writing"] = len(scores)
    conditions["pages"] = 1
    return conditions


def trials_of(scores: Scores, passages: Passages, calibration: Calibration, setting: Setting) -> Trials:
    """Passages x enrolled hands: each passage set against each hand's references."""
    page = _page_conditions(scores, calibration)
    questioned = np.repeat(page, len(passages.characters))
    questioned["writing"] *= passages.characters / len(scores) / passages.lines
    return Trials(
        streams=passages.streams,
        questioned=questioned[:, None],
        reference=calibration.conditions_beside(page),
        setting=calibration.settings(scores.label, setting),
        too_short=too_short(passages.characters, passages.words)[:, None],
        mirrored=scores.style is not None and scores.style.is_mirror_image,
        lines=passages.lines[:, None],
    )


@dataclass(frozen=True, eq=False)
class WeighedClaims:
    """Every enrolled hand's claim on each of some `passages`. The arrays are passages x enrolled hands.

    `lead` is the hand's log odds less those of its best rival. `between_twins` marks the claims that are withheld
    because the placebo control cannot tell their hand from another.
    """

    passages: Passages
    lead: np.ndarray
    decision: Decision
    between_twins: np.ndarray

    @property
    def log10_lr(self) -> np.ndarray:
        return self.decision.log10_lr


def _claims_between_twins(calibration: Calibration, decision: Decision) -> np.ndarray:
    """Passages x hands: the claims to withhold, since between twins nothing is decided.

    A claim on a twin still stands where all the twins are ruled out, or a third hand is supported.
    """
    withheld = np.zeros(decision.log10_lr.shape, bool)
    ruled_out = np.all([ratios.against_unenrolled <= -CHOSEN.decisive for ratios in decision.settings.values()], axis=0)
    for hand in range(len(calibration.hands)):
        if twins := calibration.twins(hand):
            family = [hand, *twins]
            is_a_third_hands = (np.delete(decision.log10_lr, family, axis=1) >= CHOSEN.decisive).any(1)
            withheld[:, hand] = ~(ruled_out[:, family].all(1) | is_a_third_hands)
    return withheld


def weigh_passages(
    calibration: Calibration, scores: Scores, passages: Passages, vote: Vote, setting: Setting
) -> WeighedClaims:
    lead = leads(passages.log_odds(calibration.style_weight))[:, : len(calibration.hands)]
    rival_llr = None
    if calibration.rivalry:
        rival_llr = calibration.rivalry[vote].log10_lr(lead, passages.characters[:, None])
    trials = trials_of(scores, passages, calibration, setting)
    experience = calibration.experience.for_writing(float(_page_conditions(scores, calibration)["writing"]))
    decision = decide(trials, experience, rival_llr)
    # Which claims lie between twins depends on the ratios, so those are decided again with them withheld.
    between_twins = _claims_between_twins(calibration, decision)
    if between_twins.any():
        decision = decide(trials, experience, rival_llr, withheld=between_twins)
    return WeighedClaims(passages, lead, decision, between_twins)


def weigh_claims(
    calibration: Calibration, scores: Scores, vote: Vote, setting: Setting = "unknown", starts: np.ndarray = WHOLE
) -> WeighedClaims:
    """Every enrolled hand's claim on the whole page, or on each passage that begins at one of the rows in `starts`."""
    passages = passages_of(scores, vote, len(calibration.hands), starts)
    return weigh_passages(calibration, scores, passages, vote, setting)
