"""Asking a server for one address: only http(s), within a size limit, and again after a passing failure."""

import gzip
import json
import math
import time
import urllib.request
import zlib
from collections.abc import Callable
from enum import Enum, auto
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar
from urllib.parse import unquote, urljoin

import urllib3
from urllib3 import exceptions

from ... import __version__
from ...errors import InputError
from ...limits import MEGABYTE
from .values import one_line

T = TypeVar("T")

# This allows 10 kB for each of ten thousand pages. It is counted after unzipping.
JSON_BYTES = 100 * MEGABYTE

_HEADERS = {"User-Agent": f"scribe/{__version__}", "Accept-Encoding": "gzip"}
# These are seconds. Reading gets longer, because a server may take long to make a large image.
_TIMEOUT = urllib3.Timeout(connect=20, read=120)
# More redirects than this are taken for a loop.
_REDIRECTS = 10
# The pause before a second try, in seconds, where the server does not say how long to wait. It doubles at each try.
_FIRST_PAUSE = 0.25
# If a server asks for more than this many seconds of waiting for one address, the user is told to come back later.
_PATIENCE = 60.0
# A wait of up to this many seconds is reported as asked. urllib3's own bound would make a day read as six hours.
_LONGEST_RETRY_AFTER = 30 * 24 * 3600
# An answer is received in pieces of this many bytes, and its size is checked after each.
_CHUNK_BYTES = 1 << 16
# A larger answer than this waits on the disk until it is known to be of use.
_IN_MEMORY_BYTES = 16 * MEGABYTE
_GZIP_SIGNATURE = b"\x1f\x8b"


class Cause(Enum):
    """Why an address gave nothing."""

    ABSENT = auto()  # the server has no such thing
    OTHER_CONTENT = auto()  # it sent something else, such as a web page
    DENIED = auto()  # 401 or 403
    THROTTLED = auto()  # 429, or a server that is out of service and says for how long
    DOWN = auto()  # the server, or a gateway before it, says that it is out of service
    SILENT = auto()  # no connection, or no answer in time
    BROKEN = auto()  # an error within the server, or an answer cut short


# How often one address is asked. An error within a server usually recurs, and another form of request may avoid it.
# For a cause that is not here, asking again would change nothing.
_TRIES = {Cause.THROTTLED: 5, Cause.DOWN: 3, Cause.BROKEN: 3, Cause.SILENT: 2}
_CAUSE_OF_STATUS: dict[int, Cause] = {
    HTTPStatus.UNAUTHORIZED: Cause.DENIED,
    HTTPStatus.FORBIDDEN: Cause.DENIED,
    HTTPStatus.REQUEST_TIMEOUT: Cause.BROKEN,
    HTTPStatus.TOO_MANY_REQUESTS: Cause.THROTTLED,
    HTTPStatus.INTERNAL_SERVER_ERROR: Cause.BROKEN,
    HTTPStatus.BAD_GATEWAY: Cause.DOWN,
    HTTPStatus.SERVICE_UNAVAILABLE: Cause.DOWN,
    HTTPStatus.GATEWAY_TIMEOUT: Cause.DOWN,
}


class FetchError(InputError):
    """One address gave nothing. `retry_after` is the wait that the server asked for, in seconds."""

    def __init__(self, message: str, cause: Cause, retry_after: float | None = None) -> None:
        super().__init__(one_line(message), "access_denied" if cause is Cause.DENIED else "download_failed")
        self.cause = cause
        self.retry_after = retry_after


class LongWait(InputError):
    """The server asks to be left alone for longer than a command should wait. Nothing more may be asked of it."""

    def __init__(self, refusal: FetchError, seconds: float) -> None:
        minutes = math.ceil(seconds / 60)
        unit = "minute" if minutes == 1 else "minutes"
        super().__init__(
            f"{refusal} It asks for a wait of {minutes} {unit}. "
            "Run the same command after that, and it will go on from here.",
            "download_stopped",
        )


class CutShort(Exception):
    """Raised by a reader: the body starts as it should and does not end so. Asking again may mend it."""


class WrongContent(Exception):
    """Raised by a reader, with the name of what it expected: the body is something else, such as a web page."""


class Client:
    """An HTTP client that keeps its connections open between requests, since one page may take hundreds of tiles."""

    def __init__(self) -> None:
        self._pools: dict[str | None, urllib3.PoolManager] = {}

    def close(self) -> None:
        for pool in self._pools.values():
            pool.clear()

    def get(self, url: str, limit: int, read: Callable[[IO[bytes]], T]) -> T:
        """What `read` makes of the body at `url`, which may have at most `limit` bytes.

        Reading is part of each try, and so urllib3's own retries are not used: without a Content-Length,
        only the reader can tell that a body was cut short.
        """
        tries = 0
        waited = 0.0
        while True:
            try:
                return self._get_once(url, limit, read)
            except FetchError as error:
                pause = _FIRST_PAUSE * 2**tries if error.retry_after is None else error.retry_after
                tries += 1
                if error.retry_after and waited + pause > _PATIENCE:
                    raise LongWait(error, pause) from error
                if tries >= _TRIES.get(error.cause, 1):
                    raise
            time.sleep(pause)
            waited += pause

    def get_json(self, url: str) -> Any:
        """The JSON document at `url`, decoded."""
        return self.get(url, JSON_BYTES, lambda body: _read_json(body, url))

    def _get_once(self, url: str, limit: int, read: Callable[[IO[bytes]], T]) -> T:
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as body:
            self._receive(url, limit, body)
            body.seek(0)
            try:
                return read(body)
            except CutShort as error:
                raise FetchError(f"{url} arrived cut short or damaged.", Cause.BROKEN) from error
            except WrongContent as error:
                message = f"The answer from {url} is not {error}. Open it in a browser to see what it is."
                raise FetchError(message, Cause.OTHER_CONTENT) from error

    def _receive(self, url: str, limit: int, body: IO[bytes]) -> None:
        """Write the answer to `body`, unzipped piece by piece so that a small archive cannot fill the memory."""
        try:
            with self._follow(url) as response:
                if response.status != HTTPStatus.OK:
                    raise _refusal(url, response)
                for chunk in response.stream(_CHUNK_BYTES):
                    body.write(chunk)
                    if body.tell() > limit:
                        raise _too_large(url, limit)
        except (exceptions.ProtocolError, exceptions.DecodeError) as error:
            raise FetchError(f"{url} arrived cut short or damaged.", Cause.BROKEN) from error
        except ValueError as error:
            raise FetchError(f"{url} does not lead to a valid web address.", Cause.ABSENT) from error
        except exceptions.HTTPError as error:
            message = f"{url} could not be reached ({error.__cause__ or error}). Check your connection."
            raise FetchError(message, Cause.SILENT) from error

    def _follow(self, url: str) -> urllib3.BaseHTTPResponse:
        """The answer at the end of any redirects. Each step is checked, because each is a stranger's word."""
        address = url
        for _ in range(_REDIRECTS + 1):
            if not address.lower().startswith(("http://", "https://")):
                subject = url if address == url else f"{url} leads to {address}, which"
                raise FetchError(f"{subject} is not a web address (http or https).", Cause.ABSENT)
            response = self._pool_for(address).request(
                "GET", address, headers=_HEADERS, timeout=_TIMEOUT, retries=False, redirect=False, preload_content=False
            )
            location = response.get_redirect_location()
            if not location:
                return response
            response.close()
            address = urljoin(address, location)
        raise FetchError(f"{url} redirects without end.", Cause.ABSENT)

    def _pool_for(self, address: str) -> urllib3.PoolManager:
        """Connections through the system's proxy, if it has one for this address. urllib3 does not look for it."""
        parts = urllib3.util.parse_url(address)
        proxy = urllib.request.getproxies().get(parts.scheme or "")
        if proxy and urllib.request.proxy_bypass(parts.netloc or ""):
            proxy = None
        if proxy not in self._pools:
            self._pools[proxy] = _proxy_pool(proxy) if proxy else urllib3.PoolManager()
        return self._pools[proxy]


def _proxy_pool(proxy: str) -> urllib3.ProxyManager:
    """Connections through a proxy, whose address may hold a name and password."""
    address = proxy if "://" in proxy else f"http://{proxy}"
    login = urllib3.util.parse_url(address).auth
    return urllib3.ProxyManager(address, proxy_headers=urllib3.make_headers(proxy_basic_auth=login and unquote(login)))


def _too_large(url: str, limit: int) -> InputError:
    return InputError(f"{one_line(url)} is larger than the limit of {limit / MEGABYTE:g} MB.", "too_large")


def _refusal(url: str, response: urllib3.BaseHTTPResponse) -> FetchError:
    """The error for an answer whose status is not 200."""
    cause = _CAUSE_OF_STATUS.get(response.status, Cause.ABSENT)
    message = f"{url} answered {response.status} {response.reason or ''}".rstrip() + "."
    if cause is Cause.DENIED:
        message += " Access is restricted, and scribe cannot log in. Ask the library, or try from its network."
    retry_after = _retry_after(response) if cause in _TRIES else None
    if cause is Cause.DOWN and retry_after:
        cause = Cause.THROTTLED
    return FetchError(message, cause, retry_after)


def _retry_after(response: urllib3.BaseHTTPResponse) -> float | None:
    """The seconds that Retry-After asks for, whether it is written as a number or as a date."""
    try:
        return urllib3.Retry(retry_after_max=_LONGEST_RETRY_AFTER).get_retry_after(response)
    except (exceptions.InvalidHeader, ValueError, OverflowError):
        return None


def _read_json(body: IO[bytes], url: str) -> Any:
    """The JSON in a body. Raises CutShort if it only starts as JSON, and WrongContent if it is something else."""
    text = body.read()
    if text.startswith(_GZIP_SIGNATURE):  # A file that is stored zipped may be sent with no header to say so.
        body.seek(0)
        try:
            text = gzip.GzipFile(fileobj=body, mode="rb").read(JSON_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise CutShort from error
        if len(text) > JSON_BYTES:
            raise _too_large(url, JSON_BYTES)
    # One letter in the wrong encoding should not cost a whole manuscript.
    decoded = text.decode(json.detect_encoding(text), errors="replace").strip()
    try:
        return json.loads(decoded, strict=False)
    except (ValueError, RecursionError) as error:
        if not decoded or decoded.startswith("{"):
            raise CutShort from error
        raise WrongContent("IIIF") from error
