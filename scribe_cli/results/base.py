"""What every result has, and its JSON form, in which UNSET fields are absent."""

from contextlib import suppress
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Struct, UnsetType

from ..choices import ReadingOptions, Sentences
from ..page import ReadingOverrides

T = TypeVar("T")
Verdict = Literal["supported", "rejected", "inconclusive"]
PairVerdict = Literal["same", "different", "inconclusive"]
Record = dict[str, Any]


class Result(Struct, kw_only=True):
    schema: Literal[1] = 1

    def failures(self) -> list["Failure"]:
        """The pages that this result reports as unusable."""
        return []

    def is_usable(self) -> bool:
        """Whether it says anything of any page."""
        return True


def record(result: Result) -> Record:
    """The result as it is saved in JSON. Its first key is `schema`, by which a file of records is known."""
    fields: Record = msgspec.to_builtins(result)
    return {"schema": fields.pop("schema"), **fields}


def from_record(saved: object) -> Result:
    """The result that a record holds. Anything else is a ValueError.

    A record does not name its type, so no type's required keys may all be fields of another. Then only one accepts it.
    Keys that came after the first release have defaults or may be absent,
    which is all the migration that records need.
    """
    for result_type in Result.__subclasses__():
        with suppress(msgspec.ValidationError):
            return msgspec.convert(saved, result_type)
    raise ValueError("this is not one of scribe's records")


def present(value: T | UnsetType) -> T:
    """The value of a field that the caller knows to be set, such as the ratio of a result that has a verdict."""
    assert value is not UNSET
    return value


class Problem(Struct):
    """`code` names the cause for scripts. Where it is `internal`, the `traceback` shows where scribe's bug is."""

    code: str
    message: str
    traceback: str | UnsetType = UNSET


class Failure(Result):
    """A page that could not be used. Here and below, `input` is a hash of the files that a result was made from."""

    path: str
    page: int
    error: Problem
    label: str | None = None
    input: str | UnsetType = UNSET

    def failures(self) -> list["Failure"]:
        return [self]

    def is_usable(self) -> bool:
        return False


class Provenance(Struct, kw_only=True):
    """How a result was made. `job` is a hash of all that must be alike for two runs to be one.

    `known` is what the references settled about the page, where they overruled the look of it.
    """

    version: str
    job: str
    recipe: str
    profile: str
    profile_sha256: str
    writing: ReadingOptions
    sentences: Sentences
    command: list[str]
    image: str | None = None
    pixels_sha256: str | None = None
    layout: str | None = None
    only: str | None = None
    text: str | None = None
    passage: str | None = None
    known: ReadingOverrides | None = None
    credit: str | None = None


class Origin(Struct, omit_defaults=True):
    """All that is needed to read some writing again: its `path` as given, where its files were, and its hash.

    `only`, `text`, `passage` and `credit` are from its row in a list. `overrides` is what other pages settled about it.
    """

    path: str
    page: int
    image: str | None = None
    layout: str | None = None
    pixels_sha256: str | None = None
    only: str | None = None
    text: str | None = None
    passage: str | None = None
    overrides: ReadingOverrides | None = None
    credit: str | None = None


class Likeness(Struct):
    """How like a hand some writing is by one stream, on the scale where strangers average 0 and the hand's own pages 1.

    `spread` is the standard deviation of the hand's own pages on that scale, in this setting and amount of writing.
    """

    position: float
    spread: float


def schema() -> str:
    """The JSON Schema of any record."""
    kinds, parts = msgspec.json.schema_components(Result.__subclasses__())
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema", "anyOf": kinds, "$defs": parts}
    return msgspec.json.format(msgspec.json.encode(whole), indent=1).decode()
