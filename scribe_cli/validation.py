"""The base of everything read from a recipe or a profile: typed, bounded, and strict about unknown keys."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=10_000)]
Share = Annotated[float, Meta(ge=0, le=1)]


class StrictStruct(Struct, frozen=True, forbid_unknown_fields=True):
    pass
