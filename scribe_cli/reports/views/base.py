"""What a view provides."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

import msgspec
from msgspec import UNSET

from ...errors import InputError
from ...results import Failure, Result

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals

R = TypeVar("R", bound=Result)

Row = dict[str, object]
"""The cells of one row of a CSV, by column. A column that it lacks is left empty, and any other key is passed over."""


def cells_of(fields: msgspec.Struct) -> Row:
    """The fields of a result, or of a part of one, that are set."""
    return {name: value for name, value in msgspec.structs.asdict(fields).items() if value is not UNSET}


def unreportable() -> InputError:
    message = "A report needs the results of one command and claim, with at least one page in them."
    return InputError(message, "bad_result")


class View(Generic[R]):
    """One type of result in every form. A view must name its `result_type` and `columns`, and give a `line`."""

    result_type: ClassVar[type[Result]]
    columns: ClassVar[tuple[str, ...]]
    """Of its CSV."""
    has_one_row: ClassVar[bool] = True
    """Whether a result that can be resumed takes one row of a CSV, so that the rows can be counted."""

    def line(self, result: R) -> str:
        """The result as one line among many."""
        raise NotImplementedError

    def text(self, result: R) -> list[str]:
        """The lines of the result where it is the only one."""
        return [self.line(result)]

    def stands_alone(self, result: R) -> bool:
        """Whether it gets its whole text even among many."""
        return False

    def shared_notes(self, result: R) -> list[str]:
        """What is said once, under the lines of many results."""
        return []

    def comparisons(self, result: R) -> int:
        """The number of ratios in it, any of which might reach a verdict by chance."""
        return 0

    def warnings(self, result: R) -> list[str]:
        """What goes to standard error as the result arrives."""
        return []

    def rows(self, result: R) -> Iterable[Row]:
        """Its rows in a CSV. By default there is one, whose cells are the fields that are named like the columns."""
        return [cells_of(result)]

    def failure_row(self, failure: Failure) -> Row:
        """The row of a page that failed, in a CSV of these results."""
        return cells_of(failure) | {"error": failure.error.code, "message": failure.error.message}

    def document(self, results: Sequence[R | Failure], originals: "Originals") -> "Document":
        """The report on these results. The modules that draw one are slow to import, so a view imports them here."""
        raise unreportable()


class CollectionView(View[R]):
    """For a result that is about a whole collection, and so is never cut down to a line."""

    def stands_alone(self, result: R) -> bool:
        return True
