"""`verify` and `identify`: one path from pixels to scores, and two ways of reading them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from msgspec import UNSET

from .. import __version__
from ..choices import Device, ReadingOptions, Sentences, Setting, Vote
from ..decision.records import identification, verification
from ..decision.scores import Scores
from ..errors import UsageError
from ..formats.manifest import read_hands, scribe_name
from ..formats.paths import PathLike
from ..formats.sources import Source, expand
from ..page import Page, ReadingOverrides
from ..profiles.archive import open_profile, trusting
from ..profiles.copies import without_repeats
from ..profiles.profile import Profile, check_claim
from ..reading import selection
from ..reading.finding import listed_passage
from ..reading.pages import read_page
from ..results import Failure, Identification, Provenance, Verification
from ..scoring.features import Described, describe
from ..scoring.recipes import load_recipe
from ..scoring.training_set import Run, Specimen
from .outputs import Job, as_list, identity, input_files, input_hash, stamped
from .references import is_profile, profile_for
from .workers import Batch, check_setting, each_page, failure, grouped, guarded

REST = "the rest of the page"
Answer = Verification | Identification


def rest_of_page(source: Source, reading: ReadingOptions, chosen: Page, gallery: bool = False) -> Profile:
    """The main text of a page, less the chosen writing, enrolled as one hand."""
    from ..profiles.enrolment import enrol

    whole = read_page(replace(source, passage=None), ReadingOptions(reading.direction, reading.sidecars))
    if reading.passage or listed_passage(source, reading):
        boxes = [word.box for line in chosen.lines for word in line.words]
        whole = selection.keep(whole, lambda _, __, character: not selection.in_any(boxes, character))
    elif reading.region:
        outline = selection.parse_region(reading.region)
        whole = selection.keep(whole, lambda _, __, character: not selection.within(outline, character))
    elif reading.zone == "main":
        taken = {(line.number, word.number) for line, word, _ in chosen.walk()}
        whole = selection.keep(whole, lambda line, word, _: (line.number, word.number) not in taken)
    recipe = load_recipe("default")
    rest = Specimen(describe(replace(whole, digest="rest", fingerprint=None), recipe.features), 0, "rest")
    return enrol(recipe, [rest], (REST,), Run(), same_page=True, gallery=gallery)


def _argument(source: Source | None) -> str | None:
    """What to give a command for this page. A list's row may choose its lines, so there it is the list."""
    return (source.listed_in or source.path) if source else None


@dataclass(frozen=True)
class Question:
    """What is asked of every page. Without a `claim` it is who wrote it; without a `profile`, the rest of its page."""

    profile: str | None
    claim: str | None
    vote: Vote | None
    sentences: Sentences
    reading: ReadingOptions
    device: str
    job: str
    options: tuple[str, ...]
    setting: Setting

    def answer(self, scores: Scores, profile: Profile, source: Source | None) -> Answer:
        vote, reference = self.vote or profile.contents.recipe.vote, profile.reference(scores.copy_of)
        judge, circular = profile.variant(scores.copy_of).judge, reference is not None and reference.fold is None
        if self.claim is None:
            result: Answer = identification(scores, vote, judge, circular, self.setting)
        else:
            result = verification(
                scores, self.claim, vote, None if self.reading.select else self.sentences, judge, circular, self.setting
            )
        result.reference, result.notes = reference is not None, profile.notes(self.claim, scores.copy_of)
        result.coverage = scores.coverage or UNSET
        result.provenance = Provenance(
            version=__version__,
            job=self.job,
            recipe=profile.contents.recipe.name,
            profile=profile.path,
            profile_sha256=profile.sha256,
            writing=self.reading,
            sentences=self.sentences,
            command=[
                "scribe",
                "identify" if self.claim is None else "verify",
                _argument(source) or scores.path,
                *self.options,
            ],
            pixels_sha256=scores.pixels,
        )
        if source:
            result.provenance.image, result.provenance.layout = (
                str(source.file),
                str(source.layout) if source.layout else None,
            )
            result.provenance.known = None if source.known == ReadingOverrides() else source.known
            result.provenance.only, result.provenance.text = source.only, source.text
            result.provenance.passage = listed_passage(source, self.reading)
        return result

    def score(self, profile: Profile, pages: list[Described]) -> Scores:
        letters = selection.parse_letters(self.reading.letters) if self.reading.letters else None
        with trusting(profile.path):
            return profile.score(pages, self.device, letters)

    def read(self, source: Source) -> tuple[Answer, Described]:
        page = read_page(source, self.reading)
        profile = open_profile(Path(self.profile)) if self.profile else rest_of_page(source, self.reading, page)
        described = describe(page, profile.contents.recipe.features)
        if self.profile and (known := profile.reading_for(described)) != ReadingOverrides():
            source = replace(source, known=known)
            page = read_page(source, self.reading)
            described = describe(page, profile.contents.recipe.features)
        result = self.answer(self.score(profile, [described]), profile, source)
        result.warnings, result.turned = page.cautions(), page.turned
        return result, described

    def __call__(self, source: Source) -> Answer | Failure:
        made_from = input_hash([source])  # taken first, so that a file replaced meanwhile does not pass as read
        found = guarded(self.read, source)
        result = found if isinstance(found, Failure) else found[0]
        result.input = made_from
        return result

    def pooled(self, sources: list[Source], batch: Batch) -> Iterator[Answer | Failure]:
        """A record for each piece, then one for all as a single body of writing."""
        pieces = []
        for found in each_page(self.read, sources, batch, "Scoring"):
            yield found if isinstance(found, Failure) else found[0]
            if not isinstance(found, Failure):
                pieces.append(found[1])
        # The same piece twice is no more evidence than once.
        pieces = [pieces[number] for number in without_repeats([piece.page for piece in pieces])]
        profile, paths = open_profile(Path(self.profile or "")), [piece.page.path for piece in pieces]
        whole = Source(" + ".join(paths), Path())
        if len({r.fold for piece in pieces for r in profile.references_shown(piece.page)}) > 1:
            yield failure(
                whole, "reference", "These pieces are several of the reference pages, and cannot be judged together."
            )
        elif pieces:
            labels = {piece.page.label for piece in pieces}
            scores = replace(
                self.score(profile, pieces), path=whole.path, label=labels.pop() if len(labels) == 1 else None
            )
            result = self.answer(scores, profile, None)
            result.together = paths
            if result.provenance:
                arguments = dict.fromkeys(_argument(source) or source.path for source in sources)
                result.provenance.command[2:3] = [*arguments, "--together"]
            yield result


def command_options(reading: ReadingOptions, setting: Setting, **named: object) -> tuple[str, ...]:
    """The options that reproduce a result."""
    chosen = {
        name: value
        for name, value in vars(reading).items()
        if value != getattr(ReadingOptions, name) and name != "sidecars"
    }
    given = [
        part for name, value in (named | chosen).items() if value is not None for part in (f"--{name}", str(value))
    ]
    return (*given, *["--no-sidecars"] * (not reading.sidecars), *[f"--{setting}-manuscript"] * (setting != "unknown"))


def attribute(
    pages: PathLike | Iterable[PathLike],
    hands: PathLike | None,
    claim: str | None,
    *,
    vote: Vote | None = None,
    sentences: Sentences = "lines",
    together: bool = False,
    against_rest: bool = False,
    setting: Setting = "unknown",
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    device: Device = "auto",
    reading: ReadingOptions = ReadingOptions(),
    batch: Batch = Batch(),
) -> Job[Answer | Failure]:
    """`verify`, or without a claim `identify`, as a stream: for more pages than are wanted in memory."""
    selection.check(reading)
    check_setting(setting)
    if vote not in (None, *get_args(Vote)) or sentences not in get_args(Sentences):
        raise UsageError(f"Unknown vote or kind of sentence: {vote}, {sentences}.")
    if together and batch.shard:
        raise UsageError("--together pools all its pages, so it cannot be sharded.")
    named = as_list(pages)
    sources = list(batch.share(expand(named)))
    inputs = [*map(Path, named), *input_files(sources)]
    spoken = {"vote": vote, "sentences": None if sentences == "lines" else sentences}
    if against_rest:
        passages = reading.passage or all(listed_passage(source, reading) for source in sources)
        chooses_part = reading.select or reading.region or passages or reading.zone != "main"
        if hands or claim or together or not chooses_part:
            raise UsageError(
                "--against-rest needs --select, --region, --passage or --zone, "
                "and takes no --hands, --claim or --together."
            )
        file, sha256, claim, options, warnings = (
            None,
            "",
            REST,
            ("--against-rest", *command_options(reading, "unknown", **spoken)),
            [],
        )
        setting = "same"
    else:
        if hands is None:
            raise UsageError("Give the reference hands with --hands: a profile, a CSV or a folder.")
        claim = claim and scribe_name(claim)
        profile = profile_for(hands, batch, claim=claim, recipe=recipe, others=others, reading=reading, device=device)
        if claim is not None:
            check_claim(claim, profile.contents.hands)
        file, sha256, warnings = profile.path, profile.sha256, [] if is_profile(hands) else profile.contents.warnings
        options = command_options(
            reading, setting, hands=os.fspath(hands), claim=claim, recipe=recipe, others=others, **spoken
        )
        inputs += [Path(hands), *([] if is_profile(hands) else input_files(r.source for r in read_hands(Path(hands))))]
        if profile.contents.recipe.is_network and device != "cpu" and batch.jobs is None:
            batch = replace(batch, jobs=1)  # torch spreads one page over the GPU or the cores itself
    job = identity(sha256, claim, vote, sentences, reading, together, setting)
    question = Question(file, claim, vote, sentences, reading, device, job, options, setting)

    def results(skip: int) -> Iterator[Answer | Failure]:
        if together:
            return islice(stamped(question.pooled(sources, batch), input_hash(sources)), skip, None)
        return again(range(skip, len(sources)))

    def again(numbers: Sequence[int]) -> Iterator[Answer | Failure]:
        return each_page(question, [sources[number] for number in numbers], batch, "Scoring")

    def expected() -> Iterator[tuple[tuple[str, int] | None, str]]:
        of_all = input_hash(sources) if together else None
        yield from (((source.path, source.page), of_all or input_hash([source])) for source in sources)
        if of_all:
            yield None, of_all

    return Job(inputs, results, len(sources) + together, warnings, job, expected, None if together else again)


def verify(
    pages: PathLike | Iterable[PathLike], hands: PathLike | None = None, claim: str | None = None, **options: Any
) -> list[Verification | Failure]:
    """Did this scribe write these pages? `options` are those of `attribute`, `ReadingOptions` and `Batch`."""
    if claim is None and not options.get("against_rest"):
        raise UsageError("Name the scribe with --claim, or use identify.")
    return list(attribute(pages, hands, claim, **grouped(options)).results(0))  # type: ignore[arg-type]


def identify(pages: PathLike | Iterable[PathLike], hands: PathLike, **options: Any) -> list[Identification | Failure]:
    """Which of these scribes, if any, wrote these pages? `options` are as for `verify`."""
    return list(attribute(pages, hands, None, **grouped(options)).results(0))  # type: ignore[arg-type]
