"""The scores of a page as the results that `verify`, `vote` and `identify` return."""

from itertools import pairwise

import numpy as np
from msgspec import UNSET, UnsetType

from ..choices import Sentences, Vote
from ..page import Box, union
from ..results import CharacterScore, Evidence, Identification, Ranked, Record, SentenceScore, Verification, WordScore
from .scores import Scores
from .verdicts import Judge, as_printed, band, odd_lines, reason, verdict_of, weigh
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


def verification(
    scores: Scores,
    claim: str,
    vote: Vote,
    sentences: Sentences | None,
    judge: Judge | None = None,
    circular: bool = False,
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
    whole = weigh(judge, scores, vote)
    ratio, low, high = (_figure(array[0, hand]) for array in (whole.ratio, whole.low, whole.high))
    result.reason, result.odd_lines = reason(judge, whole, hand), odd_lines(judge, scores, hand)
    if circular or result.odd_lines:
        ratio = low = high = 0.0
        result.reason = _CIRCULAR if circular else _mixed(claim, result.odd_lines)
    result.log10_lr, result.interval, result.verdict, result.band = ratio, (low, high), verdict_of(ratio), band(ratio)
    judged = not np.isnan(whole.misfit[0, hand])
    result.evidence = Evidence(
        nearer=_figure(whole.nearer[0, hand]),
        typical=_figure(whole.typical[0, hand]) if judged else None,
        misfit=round(float(whole.misfit[0, hand]), 4) if judged else None,
        usual_misfit=round(float(judge.calibration.misfit[0, hand]), 4),
        same_hand_pages=int(judge.same_pages[hand]),
        different_hand_pages=int(judge.different_pages[hand]),
        capped=bool(whole.capped[0, hand]),
    )
    for sentence, each in zip(result.sentences, weigh(judge, scores, vote, starts).ratio[:, hand], strict=True):
        sentence.log10_lr = 0.0 if circular else _figure(each)
        sentence.verdict = verdict_of(sentence.log10_lr)
    return result


def _mixed(claim: str, lines: tuple[int, int] | None) -> str:
    assert lines
    return (
        f"Lines {lines[0]}-{lines[1]} do not fit {claim}, though the rest does. The hand may change: "
        "test each part with --select."
    )


def identification(scores: Scores, vote: Vote, judge: Judge, circular: bool = False) -> Identification:
    whole = weigh(judge, scores, vote)
    order = np.argsort(-whole.margin[0], kind="stable").tolist()
    ratios, why = whole.ratio[0].copy(), reason(judge, whole, order[0])
    mixed = next(((n, lines) for n in order[:2] if (lines := odd_lines(judge, scores, n))), None)
    if circular:
        ratios[:], why = 0, _CIRCULAR
    elif mixed:
        ratios[order[:2]], why = 0, _mixed(judge.hands[mixed[0]], mixed[1])
    ranking = [
        Ranked(
            scribe=judge.hands[n],
            score=round(float(whole.margin[0, n]), DIGITS),
            log10_lr=_figure(ratios[n]),
            verdict=verdict_of(ratios[n]),
            **_votes(whole.tally, n)[0],
        )
        for n in order
    ]
    named, nobody = ratios[order[0]] >= 1, (ratios <= -1).all()
    return Identification(
        path=scores.path,
        page=scores.page,
        label=scores.label,
        status="identified" if named else "none" if nobody else "inconclusive",
        best=ranking[0].scribe if named else None,
        reason=None if named or nobody else why or "The nearest hand does not fit, but not every other is ruled out.",
        n_characters=len(scores),
        reference=False,
        ranking=ranking,
    )
