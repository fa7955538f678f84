"""`download`."""

from contextlib import closing
from pathlib import Path

from ..choices import Progress
from ..errors import UsageError
from ..formats.iiif.choosing import choose
from ..formats.iiif.downloader import Downloader
from ..formats.iiif.folder import DownloadFolder
from ..formats.iiif.presentation import read_manifest
from ..formats.iiif.rights import RightsFile
from ..formats.iiif.web import Client
from ..formats.paths import PathLike
from ..reading.selection import parse_ranges
from ..results import Failure, Written


def download(
    url: str,
    output: PathLike,
    *,
    pages: str | None = None,
    choice: int | str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> list[Written | Failure]:
    """Save the pages of a IIIF manifest in the folder `output`, with the library's terms in RIGHTS.md.

    `pages` chooses pages, such as `1-18,21-`. Where a page has several images, `choice` is the number or label of
    one, or `all`. Pages already there are kept, so running it again resumes; `force` fetches them anew and replaces
    RIGHTS.md. There is a result for each image, in order. If the server stops the run, one Failure with the code
    `download_stopped` stands for all the images that were left.
    """
    folder = DownloadFolder(Path(output), force)
    try:
        is_chosen = parse_ranges(pages or "1-")
    except ValueError as error:
        raise UsageError(f'--pages "{pages}" must be page numbers, such as 1-18,21-.') from error

    with closing(Client()) as client:
        manifest = read_manifest(client, url)
        canvases = [canvas for canvas in manifest.canvases if is_chosen(canvas.number)]
        if not canvases:
            raise UsageError(f"This manuscript has {len(manifest.canvases)} pages, so --pages {pages} chooses none.")
        wanted = choose(canvases, None if choice is None else str(choice))

        rights = RightsFile(Path(output), manifest)
        rights.check(force)
        if not rights.marks_the_folder:
            folder.refuse_foreign_files(wanted)
        rights.save(force)

        return Downloader(client, url, folder, wanted, progress).results()
