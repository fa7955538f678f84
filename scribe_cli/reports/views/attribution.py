"""What the views of `verify` and `identify` share."""

from typing import TypeVar

from msgspec import UNSET

from ...results import Identification, Verification
from .. import wording
from .base import Row, View, cells_of

A = TypeVar("A", Verification, Identification)

PAGE_COLUMNS = ("path", "page", "label")
CLOSING_COLUMNS = ("characters", "reference", "reason", "error", "message", "job", "input", "setting", "turned", "read")


class AttributionView(View[A]):
    def stands_alone(self, result: A) -> bool:
        """The pooled result of `--together` is what was asked for, and the pieces' lines only lead up to it."""
        return result.together is not UNSET

    def shared_notes(self, result: A) -> list[str]:
        """A reference has the notes of a fit without its fold, which do not hold for the other pages."""
        return [] if result.reference else result.notes

    def warnings(self, result: A) -> list[str]:
        return [f"{wording.title(result)}: {warning}" for warning in result.warnings]

    def common_cells(self, result: A) -> Row:
        return cells_of(result) | {
            "characters": result.n_characters,
            "job": None if result.provenance is UNSET else result.provenance.job,
            "read": None if result.coverage is UNSET else result.coverage.read,
        }
