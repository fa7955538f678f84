"""The scores of a page as the results that `verify`, `vote` and `identify` return."""

from itertools import pairwise

import numpy as np
from msgspec import UNSET, UnsetType

from ..choices import Sentences, Setting, Vote
from ..page import Box, union
from ..results import CharacterScore, Evidence, Identification, Ranked, Record, SentenceScore, Verification, WordScore
from .claims import Judge, Weighing, reason, runs_of, weigh, weigh_runs
from .conventions import CHOSEN
from .evidence_model import evidence_model
from .mixed_pages import odd_parts
from .scores import Scores
from .trials import distance_at, regressors
from .verdicts import as_printed, band, verdict_of
from .voting import Tally, margins, sentence_starts, vote_runs, vote_words

DIGITS = 6
_CIRCULAR = "This page is the only reference of its hand, so it cannot be tested against itself."


def _votes(tally: Tally, hand: int) -> list[Record]:
    rows = np.c_[tally.soft[:, hand], tally.majority[:, hand], tally.weighted[:, hand]].round(DIGITS).tolist()
    return [{"soft": soft, "majority": majority, "weighted": weighted} for soft, majority, weighted in rows]


def _figure(ratio: float) -> float:
    return float(as_printed(ratio))


def _sentences(scores: Scores, hand: int, starts: np.ndarray, boxed: bool) -> list[SentenceScore]:
    boxes: list[Box | UnsetType] = [UNSET] * len(scores)
    if boxed and scores.boxes is not None:
        boxes = list(zip(*scores.boxes.T.tolist(), strict=True))
    rows = zip(boxes, scores.letter.tolist(), scores.p[:, hand].round(DIGITS).tolist(), strict=True)
    characters = [CharacterScore(box=box, letter=letter, p=p) for box, letter, p in rows]
    first, places, words = scores.runs(2), scores.place.tolist(), []
    for (start, end), votes in zip(
        pairwise([*first.tolist(), len(scores)]), _votes(vote_words(scores, first), hand), strict=True
    ):
        box = UNSET if boxes[start] is UNSET else union(boxes[start:end])  # type: ignore[arg-type]
        line, word, _ = places[start]
        words.append(
            WordScore(line=line, word=word, box=box, text=scores.text[start], characters=characters[start:end], **votes)
        )
    spans = pairwise([*np.searchsorted(first, starts), len(words)])
    tallies = _votes(vote_runs(scores, starts), hand)
    return [SentenceScore(words=words[a:b], **votes) for (a, b), votes in zip(spans, tallies, strict=True)]


def _ranking_scores(judge: Judge, whole: Weighing) -> list[float]:
    """The margin over the nearest rival; or, for a hand that has none, its likeness against strangers'."""
    likeness = whole.decision.score[0]
    return (whole.margin[0] if judge.rivalry or np.isnan(likeness).any() else likeness).round(DIGITS).tolist()


def _evidence(judge: Judge, whole: Weighing, hand: int) -> Evidence:
    decision, index = whole.decision, (0, hand)
    standing, trials = decision.standing(index), decision.trials
    measured = {
        name: None if np.isnan(each[index]) else round(float(each[index]), 4) for name, each in trials.streams.items()
    }
    shipped = evidence_model().streams["misfit"].expect(regressors(trials.questioned, trials.reference), "same")
    usual_misfit = distance_at(judge.experience.adjustment("misfit", "same").applied(shipped).same_hand_mean[index])
    position, rivals = standing.fused.position[index], standing.against_enrolled
    return Evidence(
        nearer=0.0 if rivals is None else _figure(rivals[index]),
        typical=None if np.isnan(position) else _figure(standing.against_unenrolled[index]),
        misfit=measured["misfit"],
        usual_misfit=round(float(usual_misfit), 4),
        same_hand_pages=int(standing.same_hand_pages[index]),
        different_hand_pages=int(standing.different_hand_pages[index]),
        capped=bool(standing.at_bound[index]),
        style=measured["style"],
        position=None if np.isnan(position) else round(float(position), 4),
        log10_lr_by_setting={name: _figure(each.ratio[index]) for name, each in decision.settings.items()},
    )


def verification(
    scores: Scores,
    claim: str,
    vote: Vote,
    sentences: Sentences | None,
    judge: Judge | None = None,
    circular: bool = False,
    setting: Setting = "unknown",
) -> Verification:
    """Votes alone without a `judge`. With `sentences` None, the whole is one sentence."""
    hand = scores.hands.index(claim)
    starts = sentence_starts(scores, sentences) if sentences else np.array([0])
    page = vote_runs(scores)
    shares = page.by(vote)[0]
    rival = max((n for n in range(len(shares)) if n != hand), key=lambda n: shares[n])
    result = Verification(
        path=scores.path,
        page=scores.page,
        label=scores.label,
        claim=claim,
        score=round(float(margins(shares[None])[0, hand]), DIGITS),
        runner_up=scores.hands[rival],
        margin=round(float(shares[hand] - shares[rival]), DIGITS),
        vote=vote,
        n_characters=len(scores),
        weighed_against=[name for name in scores.hands if name != claim],
        sentences=_sentences(scores, hand, starts, boxed=judge is not None),
        **_votes(page, hand)[0],
    )
    if judge is None:
        return result
    whole, index = weigh(judge, scores, vote, setting=setting), (0, hand)
    standing = whole.decision.standing(index)
    ratio, low, high = (_figure(array[index]) for array in (whole.ratio, standing.low, standing.high))
    result.reason, result.odd_parts = reason(judge, whole, hand), _odd_parts(judge, scores, whole, hand)
    result.odd_lines = result.odd_parts[0] if result.odd_parts else None
    if circular or result.odd_parts:
        ratio = low = high = 0.0
        result.reason = _CIRCULAR if circular else _mixed(claim, result.odd_parts)
    elif ratio >= CHOSEN.decisive and (unread := _much_unread(scores)):
        ratio = low = high = 0.0
        result.reason = unread
    result.log10_lr, result.verdict, result.band = ratio, verdict_of(ratio), band(ratio)
    result.interval, result.setting = (
        (min(low, ratio), max(high, ratio)),
        judge.settings(scores.label, setting)[hand].item(),
    )
    result.score, result.evidence = _ranking_scores(judge, whole)[hand], _evidence(judge, whole, hand)
    result.evidence.capped &= ratio != 0
    for sentence, each in zip(
        result.sentences, weigh(judge, scores, vote, starts, setting).ratio[:, hand], strict=True
    ):
        sentence.log10_lr = 0.0 if circular else _figure(each)
        sentence.verdict = verdict_of(sentence.log10_lr)
    return result


def _odd_parts(judge: Judge, scores: Scores, whole: Weighing, hand: int) -> list[tuple[int, int]]:
    """Writing that is too small to judge as a whole is not judged in parts either."""
    if whole.decision.trials.too_small[0, hand]:
        return []
    return odd_parts(judge, scores, hand, supported=whole.ratio[0, hand] >= CHOSEN.decisive)


def _mixed(claim: str, parts: list[tuple[int, int]]) -> str:
    lines = ", ".join(f"{first}-{last}" for first, last in parts)
    return (
        f"Lines {lines} do not fit {claim}, though {'the rest does' if len(parts) == 1 else 'others do'}. "
        "The hand may change: test each part with --select."
    )


def _much_unread(scores: Scores) -> str | None:
    if scores.coverage is None or scores.coverage.read >= CHOSEN.least_read:
        return None
    return f"{scores.coverage.in_words()} What was read fits, but the rest may not. Test each part with --region."


def identification(
    scores: Scores, vote: Vote, judge: Judge, circular: bool = False, setting: Setting = "unknown"
) -> Identification:
    runs, tally = runs_of(scores, vote, len(judge.hands))
    whole = weigh_runs(judge, scores, runs, vote, setting)
    ranked, settings = _ranking_scores(judge, whole), judge.settings(scores.label, setting).tolist()
    order = np.argsort(np.negative(ranked), kind="stable").tolist()
    ratios, why = whole.ratio[0].copy(), reason(judge, whole, order[0])
    mixed = next(((n, lines) for n in order[:2] if (lines := _odd_parts(judge, scores, whole, n))), None)
    if circular:
        ratios[:], why = 0, _CIRCULAR
    elif mixed:
        ratios[order[:2]], why = 0, _mixed(judge.hands[mixed[0]], mixed[1])
    elif ratios.max() >= CHOSEN.decisive and (unread := _much_unread(scores)):
        ratios[ratios >= CHOSEN.decisive], why = 0, unread
    ranking = [
        Ranked(
            scribe=judge.hands[n],
            score=ranked[n],
            setting=settings[n],
            log10_lr=_figure(ratios[n]),
            verdict=verdict_of(ratios[n]),
            capped=bool(ratios[n] and whole.decision.standing((0, n)).at_bound[0, n]),
            **_votes(tally, n)[0],
        )
        for n in order
    ]
    named, nobody = ratios[order[0]] >= CHOSEN.decisive, (ratios <= -CHOSEN.decisive).all()
    return Identification(
        path=scores.path,
        page=scores.page,
        label=scores.label,
        status="identified" if named else "none" if nobody else "inconclusive",
        best=ranking[0].scribe if named else None,
        reason=None if named or nobody else why or "The nearest hand does not fit, but not every other is ruled out.",
        n_characters=len(scores),
        reference=False,
        setting=settings[order[0]],
        ranking=ranking,
    )
