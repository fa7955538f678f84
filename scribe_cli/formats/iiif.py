"""The pages of a IIIF Presentation 2 or 3 manifest, and the polite fetching of their images."""

import http.client
import json
import time
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from .. import __version__
from ..errors import InputError
from ..limits import DOWNLOAD_BYTES

_TRIES = 5
_LONGEST_WAIT = 300.0
_BUSY = (408, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Canvas:
    """`service` is the base of the image's Image API, where it has one; `image` its plain address."""

    label: str
    image: str | None
    service: str | None


@dataclass(frozen=True)
class Manifest:
    canvases: list[Canvas]
    rights: str


class Refused(InputError):
    """The server will not give this, however often it is asked."""


def _wait(error: Exception, attempt: int) -> float:
    asked = error.headers.get("Retry-After", "") if isinstance(error, urllib.error.HTTPError) else ""
    try:
        seconds = float(asked) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
    except ValueError:
        seconds = 0.5 * 2.0**attempt
    return min(max(seconds, 0), _LONGEST_WAIT)


def fetch(url: str) -> bytes:
    # A manifest is a stranger's text, so it may name only web addresses, never a local file.
    if not url.lower().startswith(("http://", "https://")):
        raise Refused(f"{url} is not a web address.", "download_failed")
    request = urllib.request.Request(
        urllib.parse.quote(url, safe="%/:=&?~#+!$,;'@()*[]^"), headers={"User-Agent": f"scribe/{__version__}"}
    )
    for attempt in range(_TRIES):
        try:
            with urllib.request.urlopen(request, timeout=120) as response:
                body: bytes = response.read(DOWNLOAD_BYTES + 1)
                if len(body) > DOWNLOAD_BYTES:
                    raise Refused(f"{url} is larger than the limit for one download.", "too_large")
                if response.length:
                    raise http.client.IncompleteRead(b"", response.length)
                return body
        except (OSError, ValueError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code not in _BUSY:
                raise Refused(f"{url} answered {error.code} {error.reason}.", "download_failed") from error
            failure = error
            if attempt < _TRIES - 1:
                time.sleep(_wait(error, attempt))
    raise InputError(f"{url} could not be fetched: {failure}.", "download_failed")


def _first(value: Any) -> Any:
    return (value[0] if value else {}) if isinstance(value, list) else value or {}


def _address(resource: Any) -> str | None:
    address = resource.get("id") or resource.get("@id")
    return address if isinstance(address, str) else None


def _text(value: Any) -> str:
    """A label in any of its forms: a string, a list, a version 2 value, or a version 3 language map."""
    if isinstance(value, list):
        return "; ".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        keys = [key for key in ("@value", "value", "en", "none", "@id") if key in value] or list(value)
        return _text(value[keys[0]]) if keys else ""
    return "" if value is None else str(value)


def _canvas(canvas: dict[str, Any]) -> Canvas:
    annotation = _first(canvas.get("images") or _first(canvas.get("items")).get("items"))
    body = _first(annotation.get("resource") or annotation.get("body"))
    body = _first(body.get("default") or body.get("items") or body)  # of a choice, the first
    body = _first(body.get("source") or body.get("full") or body)
    services = body.get("service") or []
    services = services if isinstance(services, list) else [services]
    service: Any = next((s for s in services if "auth" not in f"{s.get('profile')}{s.get('type')}".lower()), {})
    return Canvas(_text(canvas.get("label")), _address(body), _address(service))


def read_manifest(url: str) -> Manifest:
    try:
        manifest = json.loads(fetch(url))
        kind = manifest.get("type") or manifest.get("@type") or ""
        listed = _first(manifest.get("sequences")).get("canvases") or manifest.get("items")
        if not kind.endswith("Manifest") or not listed:
            raise ValueError("it lists no pages")
        terms = ("label", "rights", "license", "requiredStatement", "attribution")
        rights = [f"manifest: {url}", *(f"{key}: {_text(manifest[key])}" for key in terms if key in manifest)]
        return Manifest([_canvas(canvas) for canvas in listed], "\n".join(rights) + "\n")
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        raise InputError(f"{url} is not the IIIF manifest of one manuscript: {error}.", "bad_manifest") from error


def _sizes(service: str) -> list[str]:
    """What to ask for, best first. Image API 3 says `max`, 2 says `full` or `max`, and a server may cap both."""
    try:
        about = json.loads(fetch(f"{service}/info.json"))
        width, height, caps = about["width"], about["height"], dict(about)
        for part in about["profile"] if isinstance(about.get("profile"), list) else []:
            caps |= part if isinstance(part, dict) else {}
        widest = caps.get("maxWidth", width)
        tallest = caps.get("maxHeight", caps.get("maxWidth", height))
        scale = min(
            1, widest / width, tallest / height, (caps.get("maxArea", width * height) / (width * height)) ** 0.5
        )
        listed = sorted(about.get("sizes", []), key=lambda size: -size["width"])[:1]
        newer = "image/3" in str(about.get("@context"))
    except (Refused, ValueError, KeyError, TypeError, ZeroDivisionError):
        return ["max", "full"]
    fallbacks = [f"{int(width * scale)},", *(f"{s['width']},{s['height'] if newer else ''}" for s in listed)]
    return ["max", "full", *fallbacks] if newer or scale < 1 else ["full", "max", *fallbacks]


def fetch_image(canvas: Canvas) -> bytes:
    """The largest image that the server gives."""
    service = canvas.service and canvas.service.removesuffix("/info.json").rstrip("/")
    addresses = [f"{service}/full/{size}/0/default.jpg" for size in _sizes(service)] if service else []
    refusal = Refused(f"The page {canvas.label} has no image.", "download_failed")
    for address in [*addresses, *filter(None, [canvas.image])]:
        try:
            return fetch(address)
        except Refused as error:
            refusal = error
    raise refusal
