"""A question that is put to enrolled hands, and the path from a page's file to its answer.

`Question.ask` is that path: read the page, take its features, score them, and decide.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET

from .. import __version__
from ..batches.workers import Batch, each_page, failure
from ..choices import ReadingOptions, Sentences, Setting, Vote
from ..decision.attribution import Grounds, identification, verification
from ..decision.scores import Scores
from ..formats.sources import Source
from ..page import ReadingOverrides
from ..reading import selection
from ..reading.finding import listed_passage
from ..reading.pages import read_page
from ..results import Failure, Identification, Provenance, Verification
from ..scoring.copies import without_repeats
from ..scoring.features import PageFeatures, extract_with_line_style
from ..scoring.style import style_model
from ..shipped import onnx_session
from ..spare_core import meanwhile
from .archive import damaged_on_error, open_profile
from .profile import Profile

_log = logging.getLogger(__name__)

Answer = Verification | Identification


class _Answered(NamedTuple):
    """An answer, with the features that it was made from, so that pieces can be pooled without reading them again."""

    answer: Answer
    features: PageFeatures


def _load_models() -> None:
    """Each is loaded when it is first needed in any case. A spare core can have them ready by then."""
    for network in ("page-reader", "cutter", "encoder"):
        onnx_session(network)
    style_model()


def _argument_for(source: Source) -> str:
    """What to give a command for this page. A list's row may choose its lines, so there it is the list."""
    return source.listed_in or source.path


@dataclass(frozen=True)
class Question:
    """What is asked of every page. It is sent to the workers, so it names its profile and does not hold it."""

    profile_file: str | None
    """With none, each page is weighed against the rest of itself."""
    claim: str | None
    """With none, the question is who wrote it."""
    vote: Vote | None
    """With none, the recipe's."""
    sentences: Sentences
    setting: Setting
    question_hash: str
    """Each answer records it as its `job`."""
    command_options: tuple[str, ...]
    """The options that ask it again on the command line."""
    reading: ReadingOptions = ReadingOptions()
    device: str = "cpu"

    def ask(self, source: Source) -> _Answered:
        meanwhile(_load_models)
        page = read_page(source, self.reading)
        if self.profile_file is None:
            from .building import profile_of_the_rest  # Enrolment takes time to load, and is seldom needed here.

            profile = profile_of_the_rest(source, self.reading, page)
        else:
            profile = open_profile(Path(self.profile_file))
            if (overrides := profile.overrides_for(page)) != ReadingOverrides():
                _log.debug("%s is read again, to agree with the references: %s", source.path, overrides)
                source = replace(source, overrides=overrides)
                page = read_page(source, self.reading)
        features = extract_with_line_style(page, profile.contents.recipe.features)
        scores = self._score(profile, [features])
        answer = self.answer(scores, profile, self._command([_argument_for(source)]), source)
        answer.warnings = page.cautions()
        answer.turned = page.turned
        return _Answered(answer, features)

    def answer_for(self, source: Source) -> Answer:
        return self.ask(source).answer

    def ask_together(self, sources: list[Source], batch: Batch) -> Iterator[Answer | Failure]:
        """A result for each piece of a fragment, and then one for them all as one piece of writing."""
        pieces = []
        for outcome in each_page(self.ask, sources, batch, "Scoring"):
            if isinstance(outcome, Failure):
                yield outcome
            else:
                pieces.append(outcome.features)
                yield outcome.answer
        # The same piece twice is no more evidence than once.
        pieces = [pieces[number] for number in without_repeats([piece.page for piece in pieces])]
        if pieces:
            yield self._pooled(pieces, sources)

    def _pooled(self, pieces: list[PageFeatures], sources: list[Source]) -> Answer | Failure:
        assert self.profile_file is not None
        profile = open_profile(Path(self.profile_file))
        pages = [piece.page for piece in pieces]
        paths = [page.path for page in pages]
        name = " + ".join(paths)
        if profile.spans_folds(pages):
            message = "These pieces are several of the reference pages, and cannot be judged together."
            return failure(Source(name, Path()), "reference", message)
        labels = {page.label for page in pages}
        scores = replace(self._score(profile, pieces), path=name, label=labels.pop() if len(labels) == 1 else None)
        arguments = dict.fromkeys(_argument_for(source) for source in sources)
        answer = self.answer(scores, profile, self._command([*arguments, "--together"]))
        answer.together = paths
        return answer

    def _score(self, profile: Profile, pieces: list[PageFeatures]) -> Scores:
        letters = selection.parse_letters(self.reading.letters) if self.reading.letters else None
        with damaged_on_error(profile.path):
            return profile.score(pieces, self.device, letters)

    def _command(self, arguments: list[str]) -> list[str]:
        return ["scribe", "identify" if self.claim is None else "verify", *arguments, *self.command_options]

    def answer(self, scores: Scores, profile: Profile, command: list[str], source: Source | None = None) -> Answer:
        """Decide on some scores, and record how they were made: by this `command`, and from this `source`."""
        vote = self.vote or profile.contents.recipe.vote
        reference = profile.reference(scores.copy_of)
        grounds = Grounds(
            calibration=profile.fitted_for(scores.copy_of).calibration,
            setting=self.setting,
            circular=reference is not None and reference.fold is None,
        )
        answer: Answer
        if self.claim is None:
            answer = identification(scores, vote, grounds)
        else:
            # What --select chose is one sentence, however many lines it has.
            answer = verification(scores, self.claim, vote, None if self.reading.select else self.sentences, grounds)
        answer.reference = reference is not None
        answer.notes = profile.notes(self.claim, scores.copy_of)
        answer.coverage = scores.coverage or UNSET
        answer.provenance = self._provenance(scores, profile, command, source)
        return answer

    def _provenance(self, scores: Scores, profile: Profile, command: list[str], source: Source | None) -> Provenance:
        provenance = Provenance(
            version=__version__,
            job=self.question_hash,
            recipe=profile.contents.recipe.name,
            profile=profile.path,
            profile_sha256=profile.sha256,
            writing=self.reading,
            sentences=self.sentences,
            command=command,
            pixels_sha256=scores.pixels_sha256,
        )
        if source:
            provenance.image = str(source.file)
            provenance.layout = str(source.layout) if source.layout else None
            provenance.known = None if source.overrides == ReadingOverrides() else source.overrides
            provenance.only = source.only
            provenance.text = source.text
            provenance.credit = source.credit
            provenance.passage = listed_passage(source, self.reading)
        return provenance


def command_options(
    reading: ReadingOptions, setting: Setting, vote: Vote | None, sentences: Sentences, **named: object
) -> tuple[str, ...]:
    """The options that give a result again on the command line. Those of the `named` that are None are left out."""
    with_values = {
        **named,
        "vote": vote,
        "sentences": None if sentences == "lines" else sentences,
        "direction": None if reading.direction == "auto" else reading.direction,
        "zone": None if reading.zone == "main" else reading.zone,
        "region": reading.region,
        "select": reading.select,
        "letters": reading.letters,
        "passage": reading.passage,
    }
    words = [word for name, value in with_values.items() if value is not None for word in (f"--{name}", str(value))]
    if not reading.sidecars:
        words.append("--no-sidecars")
    if setting != "unknown":
        words.append(f"--{setting}-manuscript")
    return tuple(words)
