"""The requests made for one image, so that none is made twice and the most telling failure is the one reported."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ... import limits
from ...errors import InputError
from .copies import ImageCopy, read_image_copy
from .service import Spelling
from .values import Size, as_resource
from .web import Cause, Client, FetchError, LongWait

# A host is asked no more once it has failed to answer this often. The first time, it may only have been slow to make a
# large image.
_MOST_SILENCES = 2
# The failures that the user can do most about are first.
_MOST_TELLING = (Cause.DENIED, Cause.DOWN, Cause.BROKEN, Cause.OTHER_CONTENT, Cause.ABSENT, Cause.SILENT)


def _host(address: str) -> str:
    return address.partition("://")[2].partition("/")[0]


class Attempts:
    """The requests for one image, and the `failures` that they have met with, in order.

    A failure is noted and the search goes on, unless the server says that it is being asked too often.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        self._asked: set[str] = set()
        self._silences: Counter[str] = Counter()
        self.failures: list[InputError] = []

    def count(self, cause: Cause) -> int:
        """How many of the failures had this cause."""
        return sum(isinstance(failure, FetchError) and failure.cause is cause for failure in self.failures)

    def info(self, base: str) -> dict[str, Any]:
        """A service's info.json, or nothing. Its failure is not reported, because images may be served without it."""
        try:
            document = self._client.get_json(f"{base}/info.json")
        except InputError as error:
            self._note(base, error)
            return {}
        return as_resource(document)

    def image(self, address: str) -> ImageCopy | None:
        """The image at an address. None if that fails, if it was asked for before, or if its host has gone silent."""
        if address in self._asked or self._silences[_host(address)] >= _MOST_SILENCES:
            return None
        self._asked.add(address)
        try:
            return self._client.get(address, limits.DOWNLOAD_BYTES, read_image_copy)
        except InputError as error:
            self._note(address, error)
            self.failures.append(error)
            return None

    def answers(
        self, spellings: Iterable[Spelling], region: str, size: Size | None, rotation: float = 0, denials: int = 1
    ) -> Iterator[tuple[Spelling, ImageCopy]]:
        """The answers to one request in each of its spellings, fetched as they are needed.

        A base that has denied the request `denials` times is asked no more: spelling is not what it objects to.
        """
        denied: Counter[str] = Counter()
        for spelling in spellings:
            if denied[spelling.base] >= denials:
                continue
            denials_before = self.count(Cause.DENIED)
            if copy := self.image(spelling.address(region, size, rotation)):
                yield spelling, copy
            denied[spelling.base] += self.count(Cause.DENIED) - denials_before

    def most_telling(self, since: int = 0) -> InputError:
        """The failure to report, of those from number `since` on. Among equals it is the first."""

        def rank(failure: InputError) -> int:
            # Any other error, such as that of an image over the limit, is more telling than all of these.
            return _MOST_TELLING.index(failure.cause) if isinstance(failure, FetchError) else -1

        unasked = FetchError("The server does not answer. Check your connection.", Cause.SILENT)
        return min(self.failures[since:], key=rank, default=unasked)

    def _note(self, address: str, error: InputError) -> None:
        """Count a host's silence, or raise the error if the server wants to be left alone."""
        cause = error.cause if isinstance(error, FetchError) else None
        if isinstance(error, LongWait) or cause is Cause.THROTTLED:
            raise error
        if cause is Cause.SILENT:
            self._silences[_host(address)] += 1
