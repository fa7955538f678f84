"""The scores of a page as the results that `verify`, `vote` and `identify` return."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType

from ..choices import Sentences, Setting, Vote
from ..page import OTHER, Box, union
from ..results import CharacterScore, Evidence, Identification, Ranked, SentenceScore, Verification, WordScore
from . import reasons
from .calibration import Calibration
from .claims import WeighedClaims, weigh_claims
from .conventions import CHOSEN
from .evidence_model import evidence_model
from .letter_findings import LetterFinding, leaning, letter_findings, most_unlike_first, without_specks
from .mixed_pages import LineRange, odd_parts
from .scores import WHOLE, Scores
from .trials import distance_at, regressors
from .verdicts import as_printed, band, verdict_of
from .voting import Tally, leads, log_votes, sentence_starts, vote_passages, vote_words

_VOTE_DECIMALS = 6
_STREAM_DECIMALS = 4
_LETTERS_NAMED = 3
_WHOLE_PAGE = 0
"""The row of the only passage, where a page is weighed as one."""


@dataclass(frozen=True, eq=False)
class Grounds:
    """What a page is judged on, apart from its scores.

    `circular` is true where the page is the only reference of its hand, so that it would be tested against itself.
    """

    calibration: Calibration
    setting: Setting = "unknown"
    circular: bool = False


def _printed(log10_lr: float) -> float:
    return float(as_printed(log10_lr))


def _votes_for(tally: Tally, hand: int) -> list[dict[str, float]]:
    """For each passage, a hand's three votes by their names."""
    rows = np.c_[tally.soft[:, hand], tally.majority[:, hand], tally.weighted[:, hand]].round(_VOTE_DECIMALS)
    return [{"soft": soft, "majority": majority, "weighted": weighted} for soft, majority, weighted in rows.tolist()]


def _word_scores(scores: Scores, hand: int) -> list[WordScore]:
    boxes: list[Box] | None = None if scores.boxes is None else [tuple(box) for box in scores.boxes.tolist()]
    probabilities = scores.p[:, hand].round(_VOTE_DECIMALS).tolist()
    characters = [
        CharacterScore(box=boxes[row] if boxes else UNSET, letter=letter, p=p)
        for row, (letter, p) in enumerate(zip(scores.letter.tolist(), probabilities, strict=True))
    ]
    starts, places = scores.word_starts(), scores.place.tolist()
    spans = pairwise([*starts.tolist(), len(scores)])
    words = []
    for (start, end), votes in zip(spans, _votes_for(vote_words(scores, starts), hand), strict=True):
        line, word, _ = places[start]
        box: Box | UnsetType = union(boxes[start:end]) if boxes else UNSET
        words.append(
            WordScore(line=line, word=word, box=box, text=scores.text[start], characters=characters[start:end], **votes)
        )
    return words


def _sentence_scores(scores: Scores, hand: int, starts: np.ndarray) -> list[SentenceScore]:
    words = _word_scores(scores, hand)
    spans = pairwise([*np.searchsorted(scores.word_starts(), starts), len(words)])
    return [
        SentenceScore(
            words=words[first:end], soft=votes["soft"], majority=votes["majority"], weighted=votes["weighted"]
        )
        for (first, end), votes in zip(spans, _votes_for(vote_passages(scores, starts), hand), strict=True)
    ]


def _starts(scores: Scores, sentences: Sentences | None) -> np.ndarray:
    return WHOLE if sentences is None else sentence_starts(scores, sentences)


def votes_without_verdict(scores: Scores, claim: str, vote: Vote, sentences: Sentences | None) -> Verification:
    """The votes for a claim, with no verdict. With `sentences` None, all the writing is one sentence."""
    hand = scores.hands.index(claim)
    tally = vote_passages(scores)
    votes = tally.by(vote)[_WHOLE_PAGE]
    runner_up = max((rival for rival in range(len(votes)) if rival != hand), key=lambda rival: votes[rival])
    (own_votes,) = _votes_for(tally, hand)
    return Verification(
        path=scores.path,
        page=scores.page,
        label=scores.label,
        claim=claim,
        score=round(float(leads(log_votes(tally.by(vote)))[_WHOLE_PAGE, hand]), _VOTE_DECIMALS),
        runner_up=scores.hands[runner_up],
        margin=round(float(votes[hand] - votes[runner_up]), _VOTE_DECIMALS),
        vote=vote,
        soft=own_votes["soft"],
        majority=own_votes["majority"],
        weighted=own_votes["weighted"],
        n_characters=len(scores),
        weighed_against=[name for name in scores.hands if name != claim],
        sentences=_sentence_scores(scores, hand, _starts(scores, sentences)),
    )


def _ranking_scores(calibration: Calibration, claims: WeighedClaims) -> list[float]:
    """For each hand, its lead over the nearest rival. A hand that has none gets its likeness against strangers'."""
    likeness = claims.decision.ranking_score[_WHOLE_PAGE]
    by_lead = bool(calibration.rivalry) or np.isnan(likeness).any()
    return (claims.lead[_WHOLE_PAGE] if by_lead else likeness).round(_VOTE_DECIMALS).tolist()


def _measured(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), _STREAM_DECIMALS)


def _figures(calibration: Calibration, claims: WeighedClaims, hand: int) -> Evidence:
    decision, trials, trial = claims.decision, claims.decision.trials, (_WHOLE_PAGE, hand)
    deciding = decision.in_deciding_setting(trial)
    shipped = evidence_model().streams["misfit"].expect(regressors(trials.questioned, trials.reference), "same")
    expected = calibration.experience.adjustment("misfit", "same").applied(shipped)
    position = _measured(deciding.fused.position[trial])
    return Evidence(
        nearer=0.0 if deciding.against_enrolled is None else _printed(deciding.against_enrolled[trial]),
        typical=None if position is None else _printed(deciding.against_unenrolled[trial]),
        misfit=_measured(trials.streams["misfit"][trial]),
        usual_misfit=round(float(distance_at(expected.same_hand_mean[trial])), _STREAM_DECIMALS),
        same_hand_pages=int(deciding.same_hand_pages[trial]),
        different_hand_pages=int(deciding.different_hand_pages[trial]),
        capped=bool(deciding.at_bound[trial]),
        style=_measured(trials.streams["style"][trial]),
        position=position,
        log10_lr_by_setting={name: _printed(ratios.log10_lr[trial]) for name, ratios in decision.settings.items()},
    )


def _named(findings: list[LetterFinding]) -> list[str]:
    return [finding.letter for finding in findings[:_LETTERS_NAMED]]


def _evidence(scores: Scores, claims: WeighedClaims, hand: int, vote: Vote, grounds: Grounds) -> Evidence:
    """The figures, and with them what a reader can check on the page, if the writing could be judged at all."""
    calibration, trial = grounds.calibration, (_WHOLE_PAGE, hand)
    evidence = _figures(calibration, claims, hand)
    evidence.reference_pages = int(calibration.reference_conditions["pages"][hand])
    if grounds.circular or reasons.of_writing_itself(claims.decision, trial):
        return evidence
    evidence.likeness = claims.decision.likeness(trial)
    misfit = np.full(len(scores), np.nan) if scores.misfit is None else scores.misfit[:, hand]
    findings = letter_findings(
        without_specks(scores.letter, scores.boxes), scores.p[:, hand] - 1 / len(scores.hands), misfit, scores.weight
    )
    evidence.letters_unlike = _named(most_unlike_first(findings))
    evidence.lines = len(starts := scores.line_starts())
    if calibration.rivalry:
        evidence.lines_nearest = int((leads(vote_passages(scores, starts).by(vote))[:, hand] > 0).sum())
        evidence.letters_for, evidence.letters_against = (_named(leaning(findings, way)) for way in (True, False))
    return evidence


class _Withholding(NamedTuple):
    """Why a claim's ratio is set to 1 whatever it was, or None; and the parts of the page that do not fit its hand."""

    reason: str | None
    odd_parts: list[LineRange]


def _withholding(scores: Scores, claims: WeighedClaims, hand: int, grounds: Grounds) -> _Withholding:
    """A claim is withheld on a page that is its only reference, is in two hands, or is supported but much unread."""
    supported = claims.log10_lr[_WHOLE_PAGE, hand] >= CHOSEN.decisive
    # Writing that is too small to judge as a whole is not judged in parts either.
    too_small = claims.decision.trials.too_small[_WHOLE_PAGE, hand]
    odd = [] if too_small else odd_parts(grounds.calibration, scores, hand, supported)
    if grounds.circular:
        return _Withholding(reasons.CIRCULAR, odd)
    if odd:
        return _Withholding(reasons.of_odd_parts(grounds.calibration.hands[hand], odd, scores.pieces), odd)
    return _Withholding(reasons.of_much_unread(scores.coverage) if supported else None, odd)


def verification(scores: Scores, claim: str, vote: Vote, sentences: Sentences | None, grounds: Grounds) -> Verification:
    """The votes for a claim, with its verdict and that of each sentence."""
    calibration, hand = grounds.calibration, scores.hands.index(claim)
    claims = weigh_claims(calibration, scores, vote, grounds.setting)
    trial = _WHOLE_PAGE, hand
    deciding = claims.decision.in_deciding_setting(trial)
    log10_lr, low, high = (_printed(ratios[trial]) for ratios in (claims.log10_lr, deciding.low, deciding.high))
    withheld_because, odd = _withholding(scores, claims, hand, grounds)
    if withheld_because:
        log10_lr = low = high = 0.0

    result = votes_without_verdict(scores, claim, vote, sentences)
    result.verdict = verdict_of(log10_lr)
    result.reason = withheld_because or reasons.of_claim(calibration, claims, hand)
    result.log10_lr = log10_lr
    result.interval = min(low, log10_lr), max(high, log10_lr)
    result.band = band(log10_lr)
    result.setting = calibration.settings(scores.label, grounds.setting)[hand].item()
    result.score = _ranking_scores(calibration, claims)[hand]
    result.evidence = _evidence(scores, claims, hand, vote, grounds)
    result.evidence.capped &= log10_lr != 0
    result.odd_parts = odd
    result.odd_lines = odd[0] if odd else None

    by_sentence = weigh_claims(calibration, scores, vote, grounds.setting, _starts(scores, sentences))
    for sentence, sentence_log10_lr in zip(result.sentences, by_sentence.log10_lr[:, hand], strict=True):
        sentence.log10_lr = 0.0 if grounds.circular else _printed(sentence_log10_lr)
        sentence.verdict = verdict_of(sentence.log10_lr)
    return result


def _withheld_in_ranking(
    scores: Scores, claims: WeighedClaims, order: list[int], grounds: Grounds
) -> tuple[list[int], str | None]:
    """The hands whose ratios are withheld, and why. Odd parts are sought only for those that lead or are supported."""
    if grounds.circular:
        return order, reasons.CIRCULAR
    leading = order[:2]
    supported = [hand for hand in order if claims.log10_lr[_WHOLE_PAGE, hand] >= CHOSEN.decisive]
    withholdings = {hand: _withholding(scores, claims, hand, grounds) for hand in dict.fromkeys(leading + supported)}
    if mixed := next((withholding for withholding in withholdings.values() if withholding.odd_parts), None):
        # The page is in two hands, and the other may be the runner-up's, so that is not rejected either.
        return list(withholdings), mixed.reason
    withheld = [hand for hand, withholding in withholdings.items() if withholding.reason]
    return withheld, withholdings[withheld[0]].reason if withheld else None


def identification(scores: Scores, vote: Vote, grounds: Grounds) -> Identification:
    """Every enrolled hand's claim, from the likeliest down."""
    calibration = grounds.calibration
    claims = weigh_claims(calibration, scores, vote, grounds.setting)
    ranking_scores = _ranking_scores(calibration, claims)
    order = np.argsort(np.negative(ranking_scores), kind="stable").tolist()
    withheld, withheld_because = _withheld_in_ranking(scores, claims, order, grounds)
    log10_lrs = claims.log10_lr[_WHOLE_PAGE].copy()
    log10_lrs[withheld] = 0

    tally, settings = vote_passages(scores), calibration.settings(scores.label, grounds.setting).tolist()
    ranking = [
        Ranked(
            scribe=calibration.hands[hand],
            score=ranking_scores[hand],
            setting=settings[hand],
            log10_lr=_printed(log10_lrs[hand]),
            verdict=verdict_of(log10_lrs[hand]),
            capped=bool(
                log10_lrs[hand] and claims.decision.in_deciding_setting((_WHOLE_PAGE, hand)).at_bound[_WHOLE_PAGE, hand]
            ),
            **_votes_for(tally, hand)[_WHOLE_PAGE],
        )
        for hand in order
    ]

    nearest = order[0]
    status: Literal["identified", "none", "inconclusive"]
    reason = None
    if log10_lrs[nearest] >= CHOSEN.decisive:
        status = "identified"
    elif (log10_lrs <= -CHOSEN.decisive).all():
        status = "none"
    else:
        status = "inconclusive"
        reason = withheld_because or reasons.of_claim(calibration, claims, nearest) or reasons.NOT_ALL_RULED_OUT

    runner_up = order[1] if len(order) > 1 else scores.hands.index(OTHER)
    votes = tally.by(vote)[_WHOLE_PAGE]
    return Identification(
        path=scores.path,
        page=scores.page,
        label=scores.label,
        status=status,
        best=ranking[0].scribe if status == "identified" else None,
        reason=reason,
        setting=settings[nearest],
        runner_up=scores.hands[runner_up],
        margin=round(float(votes[nearest] - votes[runner_up]), _VOTE_DECIMALS),
        vote=vote,
        n_characters=len(scores),
        reference=False,
        ranking=ranking,
        evidence=_evidence(scores, claims, nearest, vote, grounds),
    )
