"""`audit`."""

from pathlib import Path

from ..batches.jobs import Job, input_files
from ..batches.workers import Batch
from ..choices import DirectionChoice, Progress, ReadingOptions, Setting, check_choice
from ..evaluation.auditing import Auditor
from ..formats.manifest import read_hands
from ..formats.paths import PathLike
from ..profiles.opening import training_options
from ..results import Audit
from ..scoring.recipes import load_recipe


def audit(
    hands: PathLike,
    *,
    control: str | None = None,
    setting: Setting = "unknown",
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Does this attribution hold? Which hands are distinct, and which pages doubtful?

    `control` names a column of the list, and pages are then compared only with those that have the same value in it.
    The keywords are the options of `scribe audit`.
    """
    job = audit_job(hands, ReadingOptions(direction, sidecars), Batch(jobs, progress=progress), control, setting)
    (result,) = job.results()
    return result


def audit_job(
    hands: PathLike, reading: ReadingOptions, batch: Batch, control: str | None, setting: Setting
) -> Job[Audit]:
    check_choice("setting", setting, Setting)
    references = read_hands(Path(hands), control)
    auditor = Auditor(load_recipe("default"), reading, setting, training_options(0, "cpu", batch), batch)
    inputs = [Path(hands), *input_files(reference.source for reference in references)]
    return Job(Audit, lambda: iter([auditor.audit(references, control)]), inputs=inputs)
