"""The results that judge nothing: a profile's contents, a recipe, a file that was written, and a page that failed."""

import textwrap
from collections.abc import Iterable

from ...results import Failure, ProfileInfo, RecipeInfo, Written
from .. import terminal, wording
from .base import CollectionView, Row, View, cells_of


class ProfileView(CollectionView[ProfileInfo]):
    result_type = ProfileInfo
    columns = ("name", "pages", "characters", "transcribed", "held_out_score")

    def text(self, result: ProfileInfo) -> list[str]:
        rows = [["Hand", "Pages", "Characters", "With a letter", "Its share of the votes on its own pages"]]
        for hand in result.hands:
            counts = (f"{number:,}" for number in (hand.pages, hand.characters, hand.transcribed))
            rows.append([hand.name, *counts, f"{hand.held_out_score or 0:.3f}"])
        letters = "There is no transcription, so the characters are sorted by their shapes and not by letter."
        if result.letters:
            letters = f"Letters: {' '.join(result.letters)}"
        heading = f"{result.path}: recipe {result.recipe}, made by scribe {result.version}"
        return [heading, "", *terminal.table(rows), "", *terminal.wrapped([letters, *result.notes])]

    def warnings(self, result: ProfileInfo) -> list[str]:
        return [f"{result.path}: {warning}" for warning in result.warnings]

    def rows(self, result: ProfileInfo) -> Iterable[Row]:
        return map(cells_of, result.hands)


class RecipeView(View[RecipeInfo]):
    result_type = RecipeInfo
    columns = ("name", "unit", "description", "file")

    def line(self, result: RecipeInfo) -> str:
        opening = f"{result.name:<10} {result.unit:<10} "
        return textwrap.fill(opening + result.description, terminal.WIDTH, subsequent_indent=" " * len(opening))


class WrittenView(View[Written]):
    result_type = Written
    columns = ("path", "page", "output", "lines", "words", "characters", "labelled", "error", "message")

    def line(self, result: Written) -> str:
        if not result.counts:
            return result.output
        counts = ", ".join(f"{number:,} {name}" for name, number in result.counts.items())
        return f"{wording.page_name(result.path, result.page)}: {counts} -> {result.output}"

    def warnings(self, result: Written) -> list[str]:
        return [f"{wording.page_name(result.path, result.page)}: {warning}" for warning in result.warnings]

    def rows(self, result: Written) -> Iterable[Row]:
        return [{**cells_of(result), **result.counts}]


class FailureView(View[Failure]):
    """A failure has no CSV of its own. It takes a row among the results that it stands in for."""

    result_type = Failure
    columns = ()

    def line(self, result: Failure) -> str:
        return terminal.batch_line(f"error: {result.error.code}", "", wording.title(result))
