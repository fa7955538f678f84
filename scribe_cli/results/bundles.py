"""The results of `bundle` and `recheck`."""

from msgspec import Struct

from .base import Result


class Bundle(Result, kw_only=True):
    """What `bundle` gives. `files` are the names in the zip."""

    path: str
    files: list[str]
    has_images: bool
    warnings: list[str] = []


class Point(Struct):
    """One finding on a `subject`, as it was `bundled` and as it is `now`. None means that it is missing there."""

    subject: str
    finding: str
    bundled: str | float | None
    now: str | float | None
    agrees: bool


class Recheck(Result, kw_only=True):
    """What `recheck` gives. `asked` is the command that was run again, and the next two are releases of scribe."""

    path: str
    agrees: bool
    asked: str
    bundled_by: str
    rechecked_by: str
    points: list[Point]
