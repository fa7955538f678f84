"""The results of `bundle` and `recheck`."""

from collections.abc import Iterable

from ...results import Bundle, Recheck
from .. import terminal, wording
from .base import CollectionView, Row, cells_of

_MOST_POINTS = 20


class BundleView(CollectionView[Bundle]):
    result_type = Bundle
    columns = ("path", "file")

    def text(self, result: Bundle) -> list[str]:
        images = "with its images" if result.has_images else "without images"
        pages = "" if result.has_images else " --pages FOLDER"
        made = f"{result.path}: {wording.count(len(result.files), 'file')}, {images}. It was run again, and agrees."
        return [*terminal.wrapped([made]), f"Whoever receives it can check it with: scribe recheck FILE.zip{pages}"]

    def warnings(self, result: Bundle) -> list[str]:
        return result.warnings

    def rows(self, result: Bundle) -> Iterable[Row]:
        return [{"path": result.path, "file": name} for name in result.files]


def _shown(value: str | float | None) -> str:
    return "missing" if value is None else value if isinstance(value, str) else f"{round(value, 3):g}"


class RecheckView(CollectionView[Recheck]):
    result_type = Recheck
    columns = ("subject", "finding", "bundled", "now", "agrees")

    def text(self, result: Recheck) -> list[str]:
        answer = f"Agrees: scribe {result.asked} finds on this computer what the bundle says."
        limit = (
            "This shows that the result follows from the files in the bundle. "
            "It does not show that those are the right pages, or rightly attributed."
        )
        if not result.agrees:
            answer = f"Does not agree: scribe {result.asked} does not find on this computer what the bundle says."
            limit = "Ask whoever made the bundle to run the command again, and to send a new one."
            if result.bundled_by != result.rechecked_by:
                limit = (
                    f"The bundle is by scribe {result.bundled_by}, and this is {result.rechecked_by}, which may judge "
                    f"otherwise. To test the bundle as it was made, recheck it with {result.bundled_by}."
                )
        points = [point for point in result.points if result.agrees or not point.agrees]
        rows = [[each.subject, each.finding, _shown(each.bundled), _shown(each.now)] for each in points[:_MOST_POINTS]]
        table = terminal.table([["", "", "In the bundle", "Here"], *rows])
        if len(points) > _MOST_POINTS:
            table.append(f"... and {len(points) - _MOST_POINTS:,} more, in --format csv.")
        return [*terminal.wrapped([answer]), "", *table, "", *terminal.wrapped([limit])]

    def rows(self, result: Recheck) -> Iterable[Row]:
        return map(cells_of, result.points)
