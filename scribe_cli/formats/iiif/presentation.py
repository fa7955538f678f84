"""A manifest of Presentation API 2 or 3: its pages, their images, and the terms on which they are given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ...errors import InputError
from .selectors import Excerpt, with_fragment, with_selector
from .values import Size, address_of, as_list, as_resource, one_line, resources, size_of, text_of, types_of
from .web import Cause, Client, FetchError

Terms = dict[str, str]
"""Statements of rights and credit, as text, by their keys in the manifest."""

# Version 3 has `rights` and `requiredStatement` where version 2 has `license` and `attribution`.
_TERMS = ("rights", "license", "requiredStatement", "attribution")
# What else may be painted on a canvas.
_NOT_IMAGES = {"Sound", "Audio", "Video", "MovingImage", "Text", "TextualBody", "ContentAsText", "Dataset", "Canvas"}
_NOTHING = ("rdf:nil", "http://www.w3.org/1999/02/22-rdf-syntax-ns#nil")  # Presentation 2.1, section 6.3
_IMAGE_SERVICE = re.compile(r"ImageService|/api/image/|/image-api/|level[012]")
_OTHER_SERVICE = re.compile(r"auth|search|physdim|geojson", re.IGNORECASE)
_WHOLE_IMAGE_REQUEST = re.compile(r"/full/[^/]+/0/(default|native)\.\w+$")


@dataclass(frozen=True)
class Picture:
    """One image of a page, as the manifest describes it.

    Attributes:
        label: Its name, such as that of a band of light.
        address: Its plain address.
        size: The size that the manifest gives for the image at that address.
        service: The manifest's account of its Image API, which is empty if it has none.
        excerpt: The part of it that the page shows, and how that is turned.
        terms: Any terms of its own.
        warnings: What the manifest asks for that scribe does not apply.
        problem: Why it cannot be fetched, if that is known.
    """

    label: str = ""
    address: str | None = None
    size: Size | None = None
    service: dict[str, Any] = field(default_factory=dict)
    excerpt: Excerpt = Excerpt()
    terms: Terms = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    problem: InputError | None = None


@dataclass(frozen=True)
class Canvas:
    """One page of a manifest.

    Attributes:
        number: Its place in the manuscript, from 1.
        label: The library's name for it, such as a folio number.
        pictures: Its images. Where the manifest gives none, there is one whose `problem` says so.
        terms: Any terms of its own.
    """

    number: int
    label: str
    pictures: list[Picture]
    terms: Terms


@dataclass(frozen=True)
class Manifest:
    """A library's description of one manuscript. Labels and terms are its text, as it wrote them.

    Attributes:
        url: The address that the user gave.
        terms: The manuscript's label, and then the terms on which it is given.
        canvases: Its pages, in order.
    """

    url: str
    terms: Terms
    canvases: list[Canvas]


def read_manifest(client: Client, url: str) -> Manifest:
    """The manifest at an address. Raises InputError if it cannot be fetched, or is not a manifest."""
    try:
        return parse_manifest(client.get_json(url), url)
    except FetchError as error:
        if error.cause is Cause.OTHER_CONTENT:
            raise _not_a_manifest(url) from error
        raise
    except RecursionError as error:
        raise _not_a_manifest(url) from error


def parse_manifest(document: Any, url: str) -> Manifest:
    """The manifest in a decoded JSON document, which came from `url`."""
    manifest = as_resource(document)
    if "Collection" in types_of(manifest):
        raise InputError(_listing(manifest, url), "bad_manifest")
    if "Manifest" not in types_of(manifest):
        raise _not_a_manifest(url)
    # In version 2 the first sequence is the usual order. Any others are the same pages in another order.
    sequences = resources(manifest.get("sequences"))
    listed = resources((sequences[0].get("canvases") if sequences else None) or manifest.get("items"))
    if not listed:
        raise InputError(f"The manifest {url} lists no pages. Ask the library for its images.", "bad_manifest")
    terms = _terms(manifest, ("label", *_TERMS))
    return Manifest(url, terms, [_canvas(canvas, number) for number, canvas in enumerate(listed, 1)])


def _not_a_manifest(url: str) -> InputError:
    advice = "On the library's page for the manuscript, look for the IIIF logo or a link named Manifest."
    return InputError(f"{url} is not the IIIF manifest of one manuscript. {advice}", "bad_manifest")


def _listing(collection: dict[str, Any], url: str) -> str:
    """The message for a Collection (Presentation 2.1, section 5.8; 3.0, section 5.1), with a line for each member."""
    lines: dict[str, str] = {}
    # A large collection of version 2 comes in parts, which `first` and `next` lead through (section 5.9).
    for key in ("items", "manifests", "collections", "members", "first", "next"):
        for member in resources(collection.get(key)):
            if address := address_of(member):
                line = f"{address} {text_of(member.get('label'))}"
                if key in ("collections", "first", "next") or "Collection" in types_of(member):
                    line += " (a collection)"
                lines.setdefault(address, f"  {one_line(line)}")
    if not lines:
        return f"{url} is a collection, and lists no manuscripts."
    return "\n".join([f"{url} is a collection, not one manuscript. Download one of these:", *lines.values()])


def _terms(resource: dict[str, Any], keys: tuple[str, ...] = _TERMS) -> Terms:
    return {key: text_of(resource[key]) for key in keys if key in resource}


def _canvas(canvas: dict[str, Any], number: int) -> Canvas:
    try:
        pictures = [picture for body in _painted(canvas) for picture in _pictures(body)]
        return Canvas(number, text_of(canvas.get("label")), pictures or [_no_picture()], _terms(canvas))
    except RecursionError:
        # One page whose JSON is nested too deeply to read should not cost the whole manuscript.
        return Canvas(number, "", [_no_picture()], {})


def _no_picture() -> Picture:
    message = "The manifest gives no image for this page. If the leaf is missing, leave it out with --pages."
    return Picture(problem=InputError(message, "download_failed"))


def _painted(canvas: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """What is painted on a canvas (Presentation 2.1, section 5.4; 3.0, section 5.6)."""
    annotations = resources(canvas.get("images"))
    if not annotations:
        annotations = [item for page in resources(canvas.get("items")) for item in resources(page.get("items"))]
    for annotation in annotations:
        if "painting" in str(annotation.get("motivation") or "painting").lower():
            yield from resources(annotation.get("resource") or annotation.get("body"))


def _pictures(body: dict[str, Any]) -> list[Picture]:
    """The images in one body: those of a Choice with its default first, those under a selector, or itself."""
    options = [option for key in ("default", "item", "items") for option in resources(body.get(key))]
    if types_of(body) & _NOT_IMAGES or address_of(body) in _NOTHING:
        return []
    if options:
        pictures = [picture for option in options for picture in _pictures(option)]
        return [replace(picture, terms=_terms(body) | picture.terms) for picture in pictures]
    if sources := resources(body.get("source") or body.get("full")):
        return [_as_wrapped(picture, body) for picture in _pictures(sources[0])]
    picture = _plain_picture(body)
    return [picture] if picture.address or picture.service else []


def _plain_picture(image: dict[str, Any]) -> Picture:
    """The picture for an image resource, with any region that the fragment of its address gives."""
    address, _, fragment = (address_of(image) or "").partition("#")
    picture = Picture(
        label=text_of(image.get("label")),
        address=address or None,
        size=size_of(image),
        service=_service(image),
        terms=_terms(image),
    )
    if any(name.startswith("ImageService") for name in types_of(image)):
        return replace(picture, address=None, service=image)
    try:
        excerpt = with_fragment(picture.excerpt, fragment, picture.size)
    except InputError as error:
        return replace(picture, problem=error)
    # Without a frame, the declared size was that of the part.
    return replace(picture, excerpt=excerpt, size=picture.size if excerpt.is_everything else excerpt.frame)


def _as_wrapped(picture: Picture, wrapper: dict[str, Any]) -> Picture:
    """`picture` as the SpecificResource around it shows it."""
    picture = replace(
        picture,
        label=text_of(wrapper.get("label")) or picture.label,
        service=picture.service or _service(wrapper) or _implied_service(picture.address, wrapper),
        terms=picture.terms | _terms(wrapper),
    )
    if wrapper.get("styleClass") or wrapper.get("style"):
        picture = replace(picture, warnings=("The manifest gives this image a style (CSS), which was not applied.",))
    if not wrapper.get("selector"):
        return picture
    try:
        excerpt = with_selector(picture.excerpt, wrapper["selector"], picture.size)
    except InputError as error:
        return replace(picture, problem=error)
    if excerpt is None:
        warning = "The manifest shows a part of this image that is not a rectangle. The whole image was saved."
        return replace(picture, warnings=(*picture.warnings, warning))
    return replace(picture, excerpt=excerpt)


def _service(image: dict[str, Any]) -> dict[str, Any]:
    """Among an image's services, the one that says it serves images, or else one that does not say otherwise."""
    unnamed = []
    for service in filter(address_of, resources(image.get("service"))):
        account = str([as_list(service.get(key))[:1] for key in ("type", "@type", "@context", "profile")])
        if address_of(service) in _NOTHING or _OTHER_SERVICE.search(account):
            continue
        if _IMAGE_SERVICE.search(account):
            return service
        unnamed.append(service)
    return unnamed[0] if unnamed else {}


def _implied_service(address: str | None, wrapper: dict[str, Any]) -> dict[str, Any]:
    """The service that an ImageApiSelector implies. The source's `address` is that service, or a request to it."""
    if address and any("ImageApiSelector" in types_of(selector) for selector in resources(wrapper.get("selector"))):
        return {"id": _WHOLE_IMAGE_REQUEST.sub("", address)}
    return {}
