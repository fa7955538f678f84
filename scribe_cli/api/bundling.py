"""`bundle` and `recheck`."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..batches.jobs import listed_paths
from ..batches.workers import Batch
from ..bundles.archive import write_archive
from ..bundles.packing import packed
from ..bundles.rechecking import rechecked
from ..choices import Progress
from ..errors import InputError, UsageError
from ..formats.files import replacing
from ..formats.paths import PathLike
from ..limits import unreadable
from ..outputs.guards import protect, right_to_write
from ..outputs.own_files import is_bundle
from ..reports import wording
from ..reports.saved import results_in
from ..results import Bundle, Failure, Recheck, Record, Result


def bundle(
    result: PathLike | Result | Iterable[Result | Record],
    output: PathLike,
    *,
    hands: PathLike | None = None,
    images: bool = True,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Bundle:
    """Pack results, their JSON records, or a file of them, with all that they rest on, into one zip.

    The zip is rechecked before it is saved. Give `hands` if the profile has moved. Without `images`, it holds no
    picture of any page.
    """
    if Path(output).suffix.lower() != ".zip":
        raise UsageError(f"A bundle is a .zip file, and {output} is not.")
    results = results_in(result)
    usable = [each for each in results if each.is_usable()]
    if not usable:
        raise InputError("No page of this result could be used, so there is nothing to bundle.", "bad_result")
    with right_to_write(output, is_bundle, force), tempfile.TemporaryDirectory() as scratch:
        files, draft = packed(usable, hands, images, Path(scratch)), Path(scratch, "bundle.zip")
        protect(files.inputs, output)
        write_archive(files.members, draft)
        check = rechecked(draft, files.inputs, Batch(jobs, progress=progress))
        if point := next((point for point in check.points if not point.agrees), None):
            raise InputError(
                f"This result does not come out again from its files as they are now: for {point.subject}, the "
                f"{point.finding} was {point.bundled} and is {point.now}. Run the command again on the images "
                "themselves, and bundle that result.",
                "bad_result",
            )
        with replacing(Path(output)) as saved:
            shutil.copyfile(draft, saved)
    warnings = [
        f"{wording.title(each)} has no result, and is left out." for each in results if isinstance(each, Failure)
    ]
    if images and (uncredited := list(dict.fromkeys(each.name for each in files.citations if not each.credit))):
        warnings.append(
            f"There is no image credit for {wording.listing(uncredited)}. "
            "If you may not pass these images on, use --no-images."
        )
    return Bundle(path=str(output), files=sorted(files.members), has_images=images, warnings=warnings)


def recheck(
    file: PathLike,
    *,
    pages: PathLike | Iterable[PathLike] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Recheck:
    """Ask a bundle's question again, and say whether the answer agrees.

    `pages` are files or folders with your own copies of the images, for a bundle that has none.
    """
    own_files: list[Path] = []
    for path in map(Path, listed_paths(pages)):
        if not path.exists():
            raise unreadable(path, FileNotFoundError())
        own_files += sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return rechecked(Path(file), own_files, Batch(jobs, progress=progress))
