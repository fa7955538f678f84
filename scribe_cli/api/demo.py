"""`demo`: a first example, on the sample pages."""

import filecmp
from functools import partial
from pathlib import Path

from ..choices import Progress
from ..formats.files import write_bytes
from ..formats.paths import PathLike
from ..outputs.guards import check_replaceable
from ..outputs.own_files import is_profile, is_report
from ..results import Failure, Verification
from ..shipped import shipped
from .attribution import verify
from .enrolment import enroll
from .reporting import report

_SAMPLE_SUFFIXES = (".jpg", ".txt", ".csv", ".md")


def demo(folder: PathLike, *, force: bool = False, progress: Progress | None = None) -> list[Verification | Failure]:
    """Write the sample manuscripts into a folder, enrol their hands, verify a column and print its report."""
    folder, samples = Path(folder), shipped("sample_manuscripts")
    originals = [file for file in samples.rglob("*") if file.suffix in _SAMPLE_SUFFIXES]
    original_of = {folder / file.relative_to(samples): file for file in originals}
    profile = folder / "samples.scribe"
    reports = [folder / "report.pdf", folder / "report.html"]

    # Everything is checked before anything is written, so that a refusal changes nothing.
    for copy, original in original_of.items():
        check_replaceable(copy, partial(filecmp.cmp, original, shallow=False), force)
    check_replaceable(profile, is_profile, force)
    for file in reports:
        check_replaceable(file, is_report, force)

    for copy, original in original_of.items():
        write_bytes(copy, original.read_bytes())
    enroll(folder / "hands.csv", profile, force=force, progress=progress)
    results = verify(folder / "questioned.jpg", profile, "A", progress=progress)
    for file in reports:
        report(results, file, force=force)
    return results
