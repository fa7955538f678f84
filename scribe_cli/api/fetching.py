"""`demo`: putting the sample pages on the disk."""

import filecmp
from functools import partial
from pathlib import Path
from typing import Any

from ..formats.files import write_bytes
from ..formats.paths import PathLike
from ..results import Failure, Verification
from ..shipped import shipped
from .outputs import check_replaceable
from .own_files import is_profile, is_report


def demo(folder: PathLike, *, force: bool = False, **options: Any) -> list[Verification | Failure]:
    """Write the sample manuscripts into a folder, enrol their hands, verify a column and print its report."""
    from .attribution import verify
    from .enrolment import enroll
    from .reporting import report

    samples, folder = shipped("sample_manuscripts"), Path(folder)
    files = {
        folder / f.relative_to(samples): f for f in samples.rglob("*") if f.suffix in (".jpg", ".txt", ".csv", ".md")
    }
    profile, reports = folder / "samples.scribe", [folder / "report.pdf", folder / "report.html"]
    for new, sample in files.items():
        check_replaceable(new, partial(filecmp.cmp, sample, shallow=False), force)
    check_replaceable(profile, is_profile, force)
    for file in reports:
        check_replaceable(file, is_report, force)
    for new, sample in files.items():
        write_bytes(new, sample.read_bytes())
    enroll(folder / "hands.csv", profile, force=force, **options)
    results = verify(folder / "questioned.jpg", profile, "A", **options)
    for file in reports:
        report(results, file, force=force)
    return results
