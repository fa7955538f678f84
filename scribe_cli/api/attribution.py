"""`verify` and `identify`. `profiles.questions` has the path from a page to its answer."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import cast

from ..batches.jobs import (
    Job,
    NamedPages,
    input_files,
    short_hash,
)
from ..batches.resumable import all_together, one_by_one
from ..batches.workers import Batch
from ..choices import Device, DirectionChoice, Progress, ReadingOptions, Sentences, Setting, Vote, check_choice
from ..errors import UsageError
from ..formats.manifest import read_hands, scribe_name
from ..formats.paths import PathLike
from ..formats.sources import Source
from ..page import Zone
from ..profiles.contents import REST_OF_THE_PAGE
from ..profiles.opening import names_a_profile, profile_for
from ..profiles.questions import Answer, Question, command_options
from ..profiles.references import list_background
from ..reading import selection
from ..reading.finding import listed_passage
from ..results import Failure, Identification, Verification


def verify(
    pages: PathLike | Iterable[PathLike],
    hands: PathLike | None = None,
    claim: str | None = None,
    *,
    vote: Vote | None = None,
    sentences: Sentences = "lines",
    together: bool = False,
    against_rest: bool = False,
    setting: Setting = "unknown",
    select: str | None = None,
    region: str | None = None,
    passage: str | None = None,
    zone: Zone = "main",
    letters: str | None = None,
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    jobs: int | None = None,
    device: Device = "auto",
    cluster: str | None = None,
    shard: str | None = None,
    progress: Progress | None = None,
) -> list[Verification | Failure]:
    """Did the scribe named by `claim` write these pages?

    `hands` is a profile, or references to enrol on the spot. With `against_rest` there is neither, and the chosen
    writing is weighed against the rest of its page. There is a result for each page, and with `together` one more for
    them all. The keywords are the options of `scribe verify`.
    """
    if claim is None and not against_rest:
        raise UsageError("Name the scribe with --claim, or use identify.")
    job = attribution_job(
        pages,
        hands,
        claim,
        ReadingOptions(direction, sidecars, zone, region=region, select=select, letters=letters, passage=passage),
        Batch(jobs, cluster, shard, progress),
        vote=vote,
        sentences=sentences,
        together=together,
        against_rest=against_rest,
        setting=setting,
        recipe=recipe,
        others=others,
        device=device,
    )
    return cast(list[Verification | Failure], list(job.results()))


def identify(
    pages: PathLike | Iterable[PathLike],
    hands: PathLike,
    *,
    vote: Vote | None = None,
    together: bool = False,
    setting: Setting = "unknown",
    select: str | None = None,
    region: str | None = None,
    passage: str | None = None,
    zone: Zone = "main",
    letters: str | None = None,
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    jobs: int | None = None,
    device: Device = "auto",
    cluster: str | None = None,
    shard: str | None = None,
    progress: Progress | None = None,
) -> list[Identification | Failure]:
    """Which of these `hands`, if any, wrote these pages? The keywords are the options of `scribe identify`."""
    job = attribution_job(
        pages,
        hands,
        None,
        ReadingOptions(direction, sidecars, zone, region=region, select=select, letters=letters, passage=passage),
        Batch(jobs, cluster, shard, progress),
        vote=vote,
        together=together,
        setting=setting,
        recipe=recipe,
        others=others,
        device=device,
    )
    return cast(list[Identification | Failure], list(job.results()))


def check_voting(vote: Vote | None, sentences: Sentences, setting: Setting) -> None:
    if vote is not None:
        check_choice("vote", vote, Vote)
    check_choice("kind of sentence", sentences, Sentences)
    check_choice("setting", setting, Setting)


def _chooses_a_part(sources: list[Source], reading: ReadingOptions) -> bool:
    if reading.select or reading.region or reading.passage or reading.zone != "main":
        return True
    return all(listed_passage(source, reading) for source in sources)


def attribution_job(
    pages: PathLike | Iterable[PathLike],
    hands: PathLike | None,
    claim: str | None,
    reading: ReadingOptions,
    batch: Batch,
    *,
    vote: Vote | None = None,
    sentences: Sentences = "lines",
    together: bool = False,
    against_rest: bool = False,
    setting: Setting = "unknown",
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    device: Device = "auto",
) -> Job[Answer | Failure]:
    """`verify` or, without a claim, `identify`. References that must be enrolled on the spot are enrolled now."""
    selection.check_options(reading)
    check_voting(vote, sentences, setting)
    if together and batch.shard:
        raise UsageError("--together pools all its pages, so it cannot be sharded.")
    all_sources, inputs = NamedPages.of(pages)
    sources = batch.share(all_sources)
    warnings = []

    if against_rest:
        if hands or claim or together or recipe or others or not _chooses_a_part(sources, reading):
            raise UsageError(
                "--against-rest needs --select, --region, --passage or --zone, "
                "and takes no --hands, --claim, --together, --recipe or --others."
            )
        profile, claim, setting = None, REST_OF_THE_PAGE, "same"
        options = ("--against-rest", *command_options(reading, "unknown", vote, sentences))
    elif hands is None:
        raise UsageError("Give the reference hands with --hands: a profile, a CSV or a folder.")
    else:
        claim = claim and scribe_name(claim)
        profile = profile_for(hands, batch, claim=claim, recipe=recipe, others=others, reading=reading, device=device)
        options = command_options(
            reading, setting, vote, sentences, hands=os.fspath(hands), claim=claim, recipe=recipe, others=others
        )
        inputs += [Path(file) for file in (hands, recipe, others) if file is not None]
        if not names_a_profile(hands):
            inputs += input_files(reference.source for reference in read_hands(Path(hands)) + list_background(others))
            warnings = profile.contents.warnings  # The user has not seen them from `enroll`.
        if profile.contents.recipe.is_network and device != "cpu" and batch.jobs is None:
            batch = replace(batch, jobs=1)  # Torch spreads one page over the GPU or the cores by itself.

    question = Question(
        profile_file=profile.path if profile else None,
        claim=claim,
        vote=vote,
        sentences=sentences,
        setting=setting,
        question_hash=short_hash(profile.sha256 if profile else "", claim, vote, sentences, reading, together, setting),
        command_options=options,
        reading=reading,
        device=device,
    )
    if together:
        resumption = all_together(question.question_hash, lambda: question.ask_together(sources, batch), sources)
    else:
        resumption = one_by_one(question.question_hash, question.answer_for, sources, batch, "Scoring")
    return Job(
        result_type=Identification if claim is None else Verification,
        results=lambda: resumption.results_after(0),
        count=len(sources) + together,
        inputs=inputs,
        warnings=warnings,
        resumption=resumption,
    )
