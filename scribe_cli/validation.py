"""The base of everything read from a recipe or a profile: typed, bounded, and strict about unknown keys."""

from typing import Annotated

from msgspec import Meta, Struct

MOST_COUNT = 10_000

Count = Annotated[int, Meta(ge=1, le=MOST_COUNT)]
Share = Annotated[float, Meta(ge=0, le=1)]


class StrictStruct(Struct, frozen=True, forbid_unknown_fields=True):
    """A structure that cannot be changed, and that refuses a key which it does not know."""
