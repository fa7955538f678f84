"""`compare` and `survey`: questions about a set of pages, with no enrolment."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..choices import Writing
from ..decision.calibration import COLLEAGUE, against_rival, noise_variance
from ..decision.pairs import Signature, apart, harmonic
from ..decision.stints import Leaf, Spot, divide, similarity
from ..decision.verdicts import FEWEST_CHARACTERS, FEWEST_LINES, FEWEST_WORDS, UNDECIDED
from ..errors import UsageError
from ..formats.files import write_text
from ..formats.sources import PathLike, Source, expand
from ..formats.tables import BOM, csv_row
from ..letters.recognition import class_means, learn_kinds
from ..profiles.background import card
from ..profiles.signatures import signature
from ..reading.pages import read_page
from ..reports.spreadsheet import stints_as_hands
from ..results import Change, Comparison, Failure, Place, Stint, Survey, SurveyedPage, record
from ..scoring.features import describe, widen
from ..scoring.typicality import whitening
from .outputs import Job, as_list, identity, protect
from .references import input_files
from .workers import Batch, each_page, split_options

_SAMPLE = 30_000
_SURVEY_DIMENSIONS = 128
_LARGEST_MATRIX = 200


def _sign(writing: Writing, source: Source) -> Signature:
    # A transcription would cut one page's letters better than the other's, which is no sign of a hand.
    return signature(describe(read_page(source, writing, transcribed=False)))


def _pairs(first: Source, later: list[Source], own: Signature, others: Signature, job: str) -> Iterator[Comparison]:
    scale, distances = card().pairs, apart(own, others)
    noise = noise_variance(scale.noise, harmonic(own, others))
    characters, words = np.minimum(own.characters, others.characters), np.minimum(own.words, others.words)
    short, cap = (characters < FEWEST_CHARACTERS) | (words < FEWEST_WORDS), np.log10(scale.pages + 1)
    # No real hands in square script were measured, so there the rival is taken to be a close colleague.
    rival = np.where(own.square & others.square, COLLEAGUE * scale.usual, scale.rival)
    ratios = against_rival(distances, scale.usual, rival, scale.spread**2, noise).clip(-cap, cap)
    ratios = np.trunc(np.where(short, ratios.clip(-UNDECIDED, UNDECIDED), ratios) * 1000) / 1000
    scores = (-np.log((distances + 2 * np.sqrt(noise)).clip(1e-3) / (scale.usual + 2 * np.sqrt(noise)))).round(4)
    for second, ratio, score, count, few in zip(
        later, ratios.tolist(), scores.tolist(), characters.tolist(), short, strict=True
    ):
        why = (
            "There is too little text on one of the pages."
            if few
            else "They differ as one hand may, and as two colleagues may."
        )
        yield Comparison(
            a=first.path,
            b=second.path,
            a_page=first.page,
            b_page=second.page,
            a_label=first.label,
            b_label=second.label,
            verdict="same" if ratio >= 1 else "different" if ratio <= -1 else "inconclusive",
            reason=why if abs(ratio) < 1 else None,
            log10_lr=ratio,
            score=score,
            n_characters=count,
            job=job,
        )


def comparisons(pages: PathLike | Iterable[PathLike], writing: Writing, batch: Batch) -> Job[Comparison | Failure]:
    """`compare` as a stream. Each page is read once; a shard takes its share of the pairs."""
    named = as_list(pages)
    sources = expand(named)
    if len(sources) < 2 and not any(source.problem for source in sources):
        raise UsageError("compare needs at least two pages.")
    job = identity(__version__, writing, batch.shard, [(source.path, source.page) for source in sources])

    def everything() -> Iterator[Comparison | Failure]:
        found = list(each_page(partial(_sign, writing), sources, batch, "Reading"))
        yield from (batch.share([each for each in found if isinstance(each, Failure)]))
        read = [(source, each) for source, each in zip(sources, found, strict=True) if isinstance(each, Signature)]
        if not read:
            return
        listed, stacked = [source for source, _ in read], Signature.stack([each for _, each in read])
        mine, start = batch.share(range(len(read) * (len(read) - 1) // 2)), 0
        for index, (source, own) in enumerate(read):
            end = start + len(read) - index - 1
            if mine and start <= mine[-1] and end > mine[0]:
                pairs = _pairs(source, listed[index + 1 :], own, stacked.after(index), job)
                yield from islice(pairs, max(0, mine[0] - start), mine[-1] + 1 - start)
            start = end

    count = len(sources) * (len(sources) - 1) // 2
    return Job(
        job, [*map(Path, named), *input_files(sources)], list, lambda skip: islice(everything(), skip, None), count
    )


def compare(pages: PathLike | Iterable[PathLike], **options: Any) -> list[Comparison | Failure]:
    """For every pair of pages: the same hand?"""
    return list(comparisons(pages, *split_options(options)).results(0))


Surveyed = tuple[np.ndarray, np.ndarray, np.ndarray, list[int], str]


def _survey_page(writing: Writing, source: Source) -> Surveyed:
    """Features, where each line starts, its summed style, the lines' numbers, and the page's hash."""
    described = describe(read_page(source, writing, transcribed=False))
    lines = described.page.lines
    starts = np.cumsum([0] + [len(line.characters) for line in lines[:-1]])
    numbers = [line.number for line in lines]
    return described.standard, starts, np.add.reduceat(described.style, starts), numbers, described.page.digest


def leaves_of(pages: list[Surveyed]) -> list[Leaf]:
    """Sort characters into these pages' shapes, each page's own mean aside, so that no shape is one hand's."""
    step = 1 + sum(len(page[0]) for page in pages) // _SAMPLE
    means = [widen(page[0]).mean(0) for page in pages]
    level = np.concatenate([widen(page[0][::step].copy()) - mean for page, mean in zip(pages, means, strict=True)])
    recogniser = learn_kinds(level, np.full(len(level), None), seed=0, most=32)
    count, kinds = len(recogniser.names), recogniser.kinds(level)
    centres = class_means(level, kinds, count)
    whiten, common = whitening(level - centres[kinds], _SURVEY_DIMENSIONS), np.mean(means, axis=0)
    leaves = []
    for (rows, starts, styles, _, _), mean in zip(pages, means, strict=True):
        features = widen(rows)
        kinds = recogniser.kinds(features - mean)
        leaves.append(
            Leaf(kinds, ((features - common - centres[kinds]) @ whiten).astype(np.float16), starts, styles, count)
        )
    return leaves


def survey(
    pages: PathLike | Iterable[PathLike],
    *,
    stints: PathLike | None = None,
    outputs: tuple[PathLike | None, ...] = (),
    **options: Any,
) -> Survey:
    """In this order of pages, how many hands, and where do they change?

    `stints` is a file to save them in, as references to enrol. `outputs` are as for `evaluate`.
    """
    writing, batch = split_options(options)
    named = as_list(pages)
    sources = list(batch.share(expand(named)))
    protect([*named, *input_files(sources)], stints, *outputs)
    found = list(each_page(partial(_survey_page, writing), sources, batch, "Reading"))
    errors = [each for each in found if isinstance(each, Failure)]
    read = [(source, each) for source, each in zip(sources, found, strict=True) if not isinstance(each, Failure)]
    if not read:
        return Survey(
            hands=0, stints=[], changes=[], insertions=[], errors=errors, pages=[], similarity=[], writing=writing
        )
    leaves = leaves_of([each for _, each in read])
    division = divide(leaves)

    def place(spot: Spot) -> Place:
        source, each = read[spot[0]]
        return Place(source.path, source.page, each[3][spot[1]])

    offsets = np.cumsum([0] + [len(leaf.starts) for leaf in leaves])
    kept: list[Stint] = []
    changes, insertions = [], [Stint(0, place(first), place(last)) for first, last in division.insertions]
    numbers: dict[int, int] = {}
    spans = pairwise([*division.starts, (len(leaves), 0)])
    for (start, (page, line)), hand, (strength, step) in zip(
        spans, division.hands, [(0.0, 0.0), *division.tests], strict=True
    ):
        first, last = place(start), place((page, line - 1) if line else (page - 1, -1))
        if offsets[page] + line - offsets[start[0]] - start[1] < FEWEST_LINES <= offsets[-1] / len(division.starts):
            insertions.append(Stint(0, first, last))
        elif kept and kept[-1].hand == numbers.get(hand):
            kept[-1].to = last
        else:
            changes += [
                Change(first.path, first.page, first.line, round(strength, 2), round(float(np.exp(step)), 2))
            ] * bool(kept)
            kept.append(Stint(numbers.setdefault(hand, len(numbers) + 1), first, last))
    listed = [
        SurveyedPage(
            source.path,
            source.page,
            source.label,
            str(source.file),
            each[4],
            each[3][-1],
            None if step is None else round(float(np.exp(step)), 2),
            source.only,
            str(source.layout) if source.layout else None,
        )
        for (source, each), step in zip(read, division.curve, strict=True)
    ]
    matrix = similarity(leaves, _LARGEST_MATRIX).round(2).tolist()
    result = Survey(
        hands=len(numbers),
        stints=kept,
        changes=changes,
        insertions=insertions,
        errors=errors,
        pages=listed,
        similarity=matrix,
        writing=writing,
    )
    if stints:
        write_text(Path(stints), BOM + "".join(map(csv_row, stints_as_hands(record(result)))))
    return result
