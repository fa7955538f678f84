"""The background of other hands that ships with scribe. `models/background.md` is its card."""

from functools import cache

import numpy as np

from ..page import CROP_LETTER_HEIGHT, Page, Script
from ..shipped import shipped
from .ink import unpack_ink

GREY_STEP = 17


def generated_pages() -> list[tuple[str, Page]]:
    """The hand and an excerpt of each page: the rivals of a lone hand under a recipe that needs their ink."""
    with np.load(shipped("models/background.npz")) as stored:
        table, pixels, hands = (stored[f"square_{name}"] for name in ("table", "pixels", "hands"))
    pages = unpack_ink(table, pixels * np.uint8(GREY_STEP), [""] * len(table))
    return [
        (
            str(hands[page]),
            Page("background", page, (0, 0), f"background {page}", Script("rtl"), CROP_LETTER_HEIGHT, lines),
        )
        for page, lines in pages
    ]


@cache
def codebook() -> dict[str, np.ndarray]:
    """Shape clusters common to all scripts, by which two pages are compared without enrolment."""
    with np.load(shipped("models/background.npz")) as stored:
        return {
            name: stored[f"codebook_{name}"].astype(np.float32) for name in ("weights", "bias", "whiten", "centres")
        }
