"""`download` and `demo`: putting pages on the disk."""

import io
import shutil
from pathlib import Path
from typing import Any

from PIL import Image

from ..errors import InputError, UsageError
from ..formats import iiif
from ..formats.crops import safe_name
from ..formats.files import read_text, replacing, write_text
from ..formats.sources import IMAGES, PathLike, beside
from ..limits import TRANSCRIPTION_BYTES
from ..reading.selection import parse_ranges
from ..results import Failure, Problem, Verification, Written
from ..shipped import shipped
from .workers import split_options

_RIGHTS = "RIGHTS.md"


def _save(image: bytes, stem: Path) -> Path:
    try:
        kind = Image.open(io.BytesIO(image)).format or ""
    except Image.DecompressionBombError:
        kind = "JPEG"
    except OSError as error:
        raise InputError("The server's answer is not an image.", "download_failed") from error
    file = stem.with_suffix({"JPEG": ".jpg", "MPO": ".jpg", "JPEG2000": ".jp2"}.get(kind, f".{kind.lower()}"))
    with replacing(file) as scratch:
        scratch.write_bytes(image)
    return file


def download(url: str, output: PathLike, *, pages: str | None = None, **options: Any) -> list[Written | Failure]:
    """The pages of a IIIF manifest, one at a time. Those already there are kept, so running it again resumes."""
    batch, folder = split_options(options)[1], Path(output)
    try:
        wanted = parse_ranges(pages or "1-")
    except ValueError as error:
        raise UsageError(f'--pages "{pages}" must be page numbers, such as 1-18,21-.') from error
    manifest = iiif.read_manifest(url)
    chosen = [(number, canvas) for number, canvas in enumerate(manifest.canvases, 1) if wanted(number)]
    if not chosen:
        raise UsageError(f"This manuscript has {len(manifest.canvases)} pages, so --pages {pages} chooses none.")
    rights = folder / _RIGHTS
    if rights.exists() and read_text(rights, TRANSCRIPTION_BYTES).partition("\n")[0] != f"manifest: {url}":
        raise UsageError(f"{folder} holds another manuscript. Choose another folder.")
    write_text(rights, manifest.rights)
    results: list[Written | Failure] = []
    for done, (number, canvas) in enumerate(chosen):
        batch.progress("Downloading", done, len(chosen))
        stem = folder / f"{number:04}_{safe_name(canvas.label.replace('.', '_'))}".rstrip("_")
        try:
            file = beside(stem, IMAGES) or _save(iiif.fetch_image(canvas), stem)
            results.append(Written(path=url, page=number, output=str(file)))
        except InputError as error:
            results.append(Failure(url, number, Problem(error.code, str(error)), canvas.label))
    return results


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
