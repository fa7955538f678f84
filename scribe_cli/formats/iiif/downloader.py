"""Fetching a manifest's images one at a time, for as long as the server is willing."""

from pathlib import Path

from ...choices import Progress
from ...errors import InputError
from ...results import Failure, Problem, Written
from .choosing import ChosenImage
from .folder import DownloadFolder
from .retrieval import fetch_picture
from .values import one_line
from .web import Cause, Client, FetchError, LongWait

# Failures that may be the whole server's, and not one page's.
_REFUSALS = (Cause.DENIED, Cause.THROTTLED, Cause.DOWN, Cause.SILENT, Cause.BROKEN)
# After this many refusals with no page between them, pages further on are tried to see whether any is open.
_REFUSALS_IN_A_ROW = 3


class Downloader:
    """One pass over the wanted images. An image is known by its place in `wanted`."""

    def __init__(
        self, client: Client, url: str, folder: DownloadFolder, wanted: list[ChosenImage], progress: Progress | None
    ) -> None:
        self._client = client
        self._url = url
        self._folder = folder
        self._wanted = wanted
        self._progress = progress
        self._results: dict[int, Written | Failure] = {}
        self._refusals: list[FetchError] = []  # Those since the last page that arrived.
        self._furthest_open = -1  # The place of the furthest image that has been fetched.

    def results(self) -> list[Written | Failure]:
        """Fetch what is not yet there, and give a result for each image in order."""
        self._settle_without_server()
        try:
            self._fetch_the_rest()
        except LongWait as error:
            self._stop(str(error))
        return [self._results[place] for place in sorted(self._results)]

    def _left(self) -> list[int]:
        return [place for place in range(len(self._wanted)) if place not in self._results]

    def _settle_without_server(self) -> None:
        for place, wanted in enumerate(self._wanted):
            if wanted.picture.problem:
                self._fail(place, wanted.picture.problem)
            elif file := self._folder.finished(wanted):
                self._succeed(place, file, [])

    def _fetch_the_rest(self) -> None:
        for place in self._left():
            if place in self._results:  # It was fetched out of turn.
                continue
            self._fetch(place)
            # While a page further on is known to be open, refusals are those of single pages.
            if len(self._refusals) >= _REFUSALS_IN_A_ROW and place > self._furthest_open and not self._any_is_open():
                self._stop(
                    f"The server gave none of the last {len(self._refusals)}. {self._refusals[-1]} "
                    "Run the same command later to go on from here, or choose other pages with --pages."
                )
                return

    def _any_is_open(self) -> bool:
        """Try the middle and the last of the images that are left, to tell a closed quire from a closed server."""
        left = self._left()
        samples = dict.fromkeys([left[(len(left) - 1) // 2], left[-1]]) if left else {}
        for place in samples:
            refusals = len(self._refusals)
            self._fetch(place)
            if len(self._refusals) <= refusals:
                return True
        return False

    def _fetch(self, place: int) -> None:
        wanted = self._wanted[place]
        if self._progress:
            self._progress("Downloading", len(self._results), len(self._wanted))
        try:
            copy, warnings = fetch_picture(self._client, wanted.picture)
            file = self._folder.save(wanted, copy)
        except LongWait:
            raise
        except InputError as error:
            self._fail(place, error)
            if isinstance(error, FetchError) and error.cause in _REFUSALS:
                self._refusals.append(error)
        else:
            self._succeed(place, file, [*wanted.picture.warnings, *warnings])
            self._refusals.clear()
            self._furthest_open = max(self._furthest_open, place)

    def _succeed(self, place: int, file: Path, warnings: list[str]) -> None:
        wanted = self._wanted[place]
        self._results[place] = Written(
            path=self._url, page=wanted.canvas.number, output=str(file), warnings=[*wanted.notices, *warnings]
        )

    def _fail(self, place: int, error: InputError) -> None:
        canvas = self._wanted[place].canvas
        problem = Problem(error.code, str(error))
        self._results[place] = Failure(self._url, canvas.number, problem, one_line(canvas.label))

    def _stop(self, reason: str) -> None:
        """One record for all that is left, so that the reason is not buried under hundreds of copies of itself."""
        if left := self._left():
            message = f"Stopped, with {len(left)} of {len(self._wanted)} images still to fetch. {reason}"
            self._fail(left[0], InputError(message, "download_stopped"))
