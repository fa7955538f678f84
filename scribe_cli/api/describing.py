"""`describe`."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..batches.jobs import Job, input_files
from ..batches.workers import Batch
from ..choices import DirectionChoice, Progress, ReadingOptions
from ..description.describing import check_hands, description
from ..formats.manifest import read_hands, scribe_name
from ..formats.paths import PathLike
from ..profiles.opening import names_a_profile, profile_for
from ..profiles.questions import command_options
from ..profiles.references import hand_names
from ..reading import selection
from ..results import Description


def describe(
    hands: PathLike,
    of: str | Iterable[str] = (),
    *,
    letters: str | None = None,
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Description:
    """What is this hand like, or how do these two differ?

    `hands` is a profile, or references to enrol on the spot. `of` names some of its scribes, and by default all.
    The keywords are the options of `scribe describe`.
    """
    reading = ReadingOptions(direction, sidecars, letters=letters)
    (result,) = description_job(hands, of, reading, Batch(jobs, progress=progress)).results()
    return result


def description_job(
    hands: PathLike, of: str | Iterable[str], reading: ReadingOptions, batch: Batch
) -> Job[Description]:
    selection.check_options(reading)
    names = [scribe_name(name) for name in ([of] if isinstance(of, str) else of)]
    references = [] if names_a_profile(hands) else read_hands(Path(hands))
    if references:  # A wrong name is refused before the enrolment.
        check_hands(names, list(hand_names(references)))
    profile = profile_for(hands, batch, reading=reading)
    names = check_hands(names, list(profile.contents.hands))
    command = ["scribe", "describe", os.fspath(hands), *(word for name in names for word in ("--of", name))]
    command += command_options(reading, "unknown", None, "lines")
    result = description(profile, names, selection.parse_letters(reading.letters) if reading.letters else None, command)
    result.warnings = profile.contents.warnings if references else []
    inputs = [Path(hands), *input_files(reference.source for reference in references)]
    return Job(Description, lambda: iter([result]), inputs=inputs)
