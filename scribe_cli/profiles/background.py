"""The background that ships with scribe, for a hand that is enrolled alone. `models/background.md` is its card."""

import numpy as np

from ..page import CROP_LETTER_HEIGHT, Page, Script
from ..scoring.features import extract_features
from ..scoring.recipes import Recipe
from ..scoring.training_set import AttributedPage
from ..shipped import shipped
from . import cohort
from .ink import unpack_lines

GREY_STEP = 17
"""The generated ink is stored in 16 levels of darkness, this far apart."""


def _generated_pages(recipe: Recipe) -> list[AttributedPage]:
    """An excerpt of each of some pages of generated Hebrew. The pages of one generated hand are one group."""
    with np.load(shipped("models/background.npz")) as stored:
        table, pixels, hands = stored["square_table"], stored["square_pixels"], stored["square_hands"]
    pages = []
    ink = {"table": table, "pixels": pixels * np.uint8(GREY_STEP), "letters": np.full(len(table), "")}
    for number, lines in unpack_lines(ink):
        page = Page(
            path="background",
            number=number,
            size=(0, 0),
            pixels_sha256=f"background {number}",
            script=Script("rtl"),
            letter_height=CROP_LETTER_HEIGHT,
            lines=lines,
        )
        pages.append(AttributedPage(extract_features(page, recipe.features), hand=0, group=str(hands[number])))
    return pages


def shipped_background(references: list[AttributedPage], recipe: Recipe) -> list[AttributedPage]:
    """The real hands that are most like the `references`; or generated pages, for a recipe that needs their ink."""
    if not cohort.serves(recipe):
        return _generated_pages(recipe)
    nearest = cohort.nearest_hands([reference.features for reference in references])
    return [AttributedPage(features, hand=0, group=features.page.pixels_sha256) for features in nearest]
