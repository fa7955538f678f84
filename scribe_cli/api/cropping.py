"""`crop`, the first of the building blocks."""

from collections.abc import Iterable
from pathlib import Path

from ..batches.workers import Batch
from ..choices import DirectionChoice, Progress, ReadingOptions
from ..formats.paths import PathLike
from ..formats.sources import sources_of
from ..outputs.cropping import crop_into
from ..page import Zone
from ..reading import selection
from ..results import Failure, Written


def crop(
    pages: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    sheets: bool = False,
    select: str | None = None,
    region: str | None = None,
    passage: str | None = None,
    zone: Zone = "main",
    letters: str | None = None,
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Written | Failure]:
    """Block 1: write a PNG for each character, `characters.csv`, PAGE XML and an overlay into the folder `output`.

    `sheets` adds a contact sheet of each letter, and `letters` keeps only those letters. Other pages in the folder are
    kept. So are the user's files and corrections, unless `force` is given.
    """
    reading = ReadingOptions(direction, sidecars, zone, region=region, select=select, letters=letters, passage=passage)
    selection.check_options(reading)
    batch = Batch(jobs, progress=progress)
    return crop_into(Path(output).absolute(), sources_of(pages), reading, batch, sheets=sheets, force=force)
