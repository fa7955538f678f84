"""Claims on enrolled hands: a page's scores as trials, for `decide`."""

from dataclasses import dataclass, field

import numpy as np

from ..choices import Setting, Vote
from ..descriptors.quality import Quality
from ..results import Control
from ..scoring.style import pooled_conditions
from .conventions import CHOSEN
from .experience import Experience
from .reasons import of_conditions
from .rivalry import Rivalry
from .scores import Scores, mean_of_runs
from .trials import Stream, Trials, setting_between
from .verdicts import Decision, decide, too_short
from .voting import Tally, margins, vote_runs


@dataclass(frozen=True, eq=False)
class Judge:
    """What enrolment learnt for deciding. `references` are each hand's CONDITIONS, and `labels` its labels.

    `rivalry` is empty where a hand has no real rival. `style_weight` is the line style's say in a margin.
    """

    hands: tuple[str, ...]
    references: np.ndarray
    labels: list[set[str | None]]
    experience: Experience
    controls: list[Control]
    rivalry: dict[Vote, Rivalry] = field(default_factory=dict)
    style_weight: float = 0.0
    photographs_known: bool = True

    def references_beside(self, page: np.ndarray) -> np.ndarray:
        """An old profile does not say how it was photographed. It is taken to be ordinary, or as good as the page."""
        if self.photographs_known:
            return self.references
        references = self.references.copy()
        for fault in Quality._fields:
            references[fault] = np.minimum(references[fault], page[fault])
        return references

    def twins(self, hand: int) -> list[int]:
        """The hands that the placebo control cannot tell from this one."""
        name = self.hands[hand]
        pairs = [control.hands for control in self.controls if name in control.hands and not control.distinct]
        return [self.hands.index(other) for pair in pairs for other in pair if other != name]

    def settings(self, label: str | None, stated: Setting) -> np.ndarray:
        return np.array([setting_between(label, labels, stated) for labels in self.labels])


@dataclass(frozen=True, eq=False)
class Runs:
    """Some runs of a page's characters. `shares` (the vote) and `style_votes` have a column for each rival, and the
    `streams` one for each enrolled hand. `lines` counts the lines over which each stream was averaged."""

    shares: np.ndarray
    style_votes: np.ndarray | None
    streams: dict[Stream, np.ndarray]
    characters: np.ndarray
    words: np.ndarray
    lines: np.ndarray


@dataclass(frozen=True, eq=False)
class Weighing:
    """Runs x enrolled hands. `vetoed` marks claims that are withheld because the hand has a twin."""

    runs: Runs
    margin: np.ndarray
    decision: Decision
    vetoed: np.ndarray

    @property
    def ratio(self) -> np.ndarray:
        return self.decision.log10_lr


def fused_margins(shares: np.ndarray, style_votes: np.ndarray | None, style_weight: float) -> np.ndarray:
    """Runs x rivals: each one's lead over the best of the others, by the letters' vote and the line style together."""
    return margins(shares, 0 if style_votes is None else style_weight * style_votes)


def runs_of(scores: Scores, vote: Vote, hands: int, starts: np.ndarray | None = None) -> tuple[Runs, Tally]:
    """The whole page, or each run of characters that begins at one of `starts`."""
    whole = starts is None or len(starts) == 1
    starts = np.array([0]) if starts is None else starts
    tally, missing = vote_runs(scores, starts), np.full((len(starts), hands), np.nan)

    def means(values: np.ndarray | None) -> np.ndarray:
        return missing if values is None else mean_of_runs(values, starts)

    if whole:
        style = missing if scores.style is None else scores.style.similarity[None]
        misfit, lines = means(scores.misfit), np.ones(1)
    else:
        style, misfit = means(scores.line_style), means(scores.line_misfit)
        lines = (scores.place[starts + tally.characters - 1, 0] - scores.place[starts, 0] + 1).clip(1)
    style_votes = None if scores.style_votes is None else means(scores.style_votes)
    return Runs(
        tally.by(vote), style_votes, {"style": style, "misfit": misfit}, tally.characters, tally.words, lines
    ), tally


def trials_of(scores: Scores, runs: Runs, judge: Judge, setting: Setting) -> Trials:
    if scores.style is None:
        # Another tool's scores say nothing of the photograph, so it is taken to be like the references'.
        page = pooled_conditions(judge.references)
        page["writing"], page["pages"] = len(scores), 1
    else:
        page = scores.style.conditions
    questioned = np.repeat(page, len(runs.characters))
    questioned["writing"] *= runs.characters / len(scores) / runs.lines
    mirrored = False
    if scores.style is not None:  # with no similarities these are NaN, and it is no mirror image
        mirrored = bool(scores.style.mirrored.max() > scores.style.similarity.max() + CHOSEN.mirrored_excess)
    short = too_short(runs.characters, runs.words)[:, None]
    references, settings = judge.references_beside(page), judge.settings(scores.label, setting)
    return Trials(runs.streams, questioned[:, None], references, settings, short, mirrored, runs.lines[:, None])


def _twin_claims(judge: Judge, decision: Decision) -> np.ndarray:
    """Runs x hands: the claims to withhold, since between twins nothing is decided.

    A claim on a twin still stands where the writing is foreign to them all, or is supported as a third hand's.
    """
    vetoed = np.zeros(decision.log10_lr.shape, bool)
    foreign = np.all([each.against_unenrolled <= -CHOSEN.decisive for each in decision.settings.values()], axis=0)
    for hand in range(len(judge.hands)):
        if twins := judge.twins(hand):
            family = [hand, *twins]
            is_anothers = (np.delete(decision.log10_lr, family, axis=1) >= CHOSEN.decisive).any(1)
            vetoed[:, hand] = ~(foreign[:, family].all(1) | is_anothers)
    return vetoed


def weigh_runs(judge: Judge, scores: Scores, runs: Runs, vote: Vote, setting: Setting) -> Weighing:
    margin = fused_margins(runs.shares, runs.style_votes, judge.style_weight)[:, : len(judge.hands)]
    rival_llr = judge.rivalry[vote].log10_lr(margin, runs.characters[:, None]) if judge.rivalry else None
    trials = trials_of(scores, runs, judge, setting)
    decision = decide(trials, judge.experience, rival_llr)
    vetoed = _twin_claims(judge, decision)
    if vetoed.any():
        decision = decide(trials, judge.experience, rival_llr, vetoed)
    return Weighing(runs, margin, decision, vetoed)


def weigh(
    judge: Judge, scores: Scores, vote: Vote, starts: np.ndarray | None = None, setting: Setting = "unknown"
) -> Weighing:
    """Every enrolled hand's claim on the whole page, or on each run that begins at one of `starts`."""
    return weigh_runs(judge, scores, runs_of(scores, vote, len(judge.hands), starts)[0], vote, setting)


def reason(judge: Judge, weighing: Weighing, hand: int) -> str | None:
    """Why the claim on a whole page is inconclusive, or None if it is not."""
    name, decision, index = judge.hands[hand], weighing.decision, (0, hand)
    if abs(weighing.ratio[index]) >= CHOSEN.decisive:
        return None
    if weighing.vetoed[index] and not np.any(decision.trials.too_short):
        twins = " and ".join(judge.hands[twin] for twin in judge.twins(hand))
        return f"{name} and {twins} differ no more than one hand drifts, so they may be one scribe."
    if np.broadcast_to(judge.experience.incoherent, len(judge.hands))[hand]:
        return (
            f"The references of {name} are no more alike than pages by strangers, so they do not show one hand. "
            "Check their scribe and their condition."
        )
    if found := of_conditions(decision, index, enrolled=True):
        return found
    standing = decision.standing(index)
    if np.isnan(standing.fused.position[index]):
        return f"These scores cannot show that the writing is typical of {name}, so it may be by a hand not enrolled."
    if standing.against_enrolled is None or standing.against_unenrolled[index] < standing.against_enrolled[index]:
        return f"The writing is not typical enough of {name}, in this amount of text, to rule out a colleague."
    return f"The characters do not point clearly enough to or away from {name}."
