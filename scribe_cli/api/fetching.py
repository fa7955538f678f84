"""`demo`: putting the sample pages on the disk."""

import shutil
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..formats.files import replacing
from ..formats.sources import PathLike
from ..results import Failure, Verification
from ..shipped import shipped


def demo(folder: PathLike, **options: Any) -> list[Verification | Failure]:
    """Write the sample manuscripts into a folder, enrol their hands, verify a column and print its report."""
    from .attribution import verify
    from .enrolment import enroll
    from .reporting import report

    samples, folder = shipped("sample_manuscripts"), Path(folder)
    files = {
        folder / f.relative_to(samples): f for f in samples.rglob("*") if f.suffix in (".jpg", ".txt", ".csv", ".md")
    }
    if changed := [new for new, file in files.items() if new.exists() and new.read_bytes() != file.read_bytes()]:
        raise UsageError(f"{changed[0]} is there already, and is not the sample. Choose an empty folder.")
    for new, file in files.items():
        with replacing(new) as scratch:
            shutil.copyfile(file, scratch)
    enroll(folder / "hands.csv", folder / "samples.scribe", **options)
    results = verify(folder / "questioned.jpg", folder / "samples.scribe", "A", **options)
    for name in ("report.pdf", "report.html"):
        report(results, folder / name)
    return results
