"""Results read back from JSON or JSON Lines."""

import json

import msgspec

from .. import results
from ..results import Record, Result, record
from .wording import kind_of

_TYPES: dict[str, type[Result]] = {
    "verify": results.Verification,
    "identify": results.Identification,
    "compare": results.Comparison,
    "survey": results.Survey,
    "evaluate": results.Evaluation,
    "failure": results.Failure,
    "info": results.ProfileInfo,
    "recipe": results.RecipeInfo,
    "written": results.Written,
}


def decode_records(text: str) -> list[tuple[Record, Record]]:
    """Each record as it was saved, and as checked against its type. Anything else is a ValueError."""
    text = text.strip()
    try:
        found = json.loads(text) if text.startswith("[") else [json.loads(line) for line in text.split("\n") if line]
        return [(each, record(msgspec.convert(each, _TYPES[kind_of(each)]))) for each in found]
    except (msgspec.MsgspecError, StopIteration, TypeError, RecursionError) as error:
        raise ValueError("these are not scribe's records") from error
