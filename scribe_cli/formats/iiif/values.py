"""The values of IIIF's JSON, in which one thing may be a string, an object, or a list of either."""

import re
from typing import Any, NamedTuple

# Control characters, lone surrogates, and the marks that override the direction of the text that follows.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
# The bound on the digits keeps a hostile number from overflowing a float.
_WHOLE_NUMBER = re.compile(r"([0-9]{1,15})(\.0)?")


class Size(NamedTuple):
    """The size of an image, in pixels."""

    width: int
    height: int

    @property
    def area(self) -> int:
        return self.width * self.height

    def __str__(self) -> str:
        return f"{self.width} x {self.height}"


def as_list(value: Any) -> list[Any]:
    """A value as a list: empty for None, and of one item for anything that is not a list already."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def as_resource(value: Any) -> dict[str, Any]:
    """A resource as an object. JSON-LD lets a bare address stand for one. Anything else is an empty resource."""
    if isinstance(value, str):
        return {"id": value}
    return value if isinstance(value, dict) else {}


def resources(value: Any) -> list[dict[str, Any]]:
    """One resource or a list of them, as a list of objects."""
    return [as_resource(item) for item in as_list(value)]


def address_of(resource: dict[str, Any]) -> str | None:
    """A resource's address, which is its `id` in version 3 and its `@id` in version 2."""
    address = resource.get("id") or resource.get("@id")
    return address.strip() if isinstance(address, str) else None


def types_of(resource: dict[str, Any]) -> set[str]:
    """A resource's types without version 2's prefixes, so that `sc:Manifest` is `Manifest`."""
    written = as_list(resource.get("type") or resource.get("@type"))
    return {name.rpartition(":")[2] for name in written if isinstance(name, str)}


def positive(value: Any) -> int | None:
    """A whole number above zero, which some servers write as a string. None for anything else."""
    match = _WHOLE_NUMBER.fullmatch(str(value))
    return (int(match[1]) or None) if match else None


def size_of(resource: dict[str, Any]) -> Size | None:
    """The width and height that a resource declares. None unless it declares both."""
    width, height = positive(resource.get("width")), positive(resource.get("height"))
    return Size(width, height) if width and height else None


def text_of(value: Any) -> str:
    """A string, a list, a version 2 value or a version 3 language map (Presentation 3.0, section 4.4), as text.

    File names are made from this. A change to it would make a folder of an earlier release look unfinished.
    """
    if isinstance(value, list):
        return "; ".join(filter(None, map(text_of, value)))
    if isinstance(value, dict):
        keys = [key for key in ("@value", "value", "en", "none", "@id") if key in value] or list(value)
        return text_of(value[keys[0]]) if keys else ""
    return "" if value is None else str(value)


def one_line(text: str) -> str:
    """A stranger's text, made unable to drive a terminal or to pass for a line of scribe's own."""
    return " ".join(_NOT_TEXT.sub(" ", text).split())
