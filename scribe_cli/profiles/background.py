"""The background of other hands that ships with scribe. `models/background.md` is its card."""

from functools import cache

import msgspec
import numpy as np

from ..decision.calibration import Prior
from ..decision.pairs import PairScale
from ..page import BODY, Character, Line, Page, Word
from ..settings import Settings
from ..shipped import shipped

GREY_STEP = 17


class Card(Settings, frozen=True):
    prior: Prior
    pairs: PairScale


@cache
def card() -> Card:
    return msgspec.json.decode((shipped("models/background.json")).read_bytes(), type=Card)


def script_of(page: Page) -> str:
    return "joined" if page.joined else "square" if page.direction == "rtl" else "minuscule"


def background_pages() -> list[tuple[str, Page]]:
    """The hand and an excerpt of each background page. All are generated: no real writing ships."""
    with np.load(shipped("models/background.npz")) as stored:
        table, pixels, hands = (stored[f"square_{name}"] for name in ("table", "pixels", "hands"))
    ends = np.cumsum(table[:, 5].astype(int) * table[:, 6])
    pages: dict[int, dict[int, dict[int, list[Character]]]] = {}
    for (page, line, word, left, top, height, width), end in zip(table.tolist(), ends.tolist(), strict=True):
        characters = pages.setdefault(page, {}).setdefault(line, {}).setdefault(word, [])
        ink = pixels[end - height * width : end].reshape(height, width) * np.uint8(GREY_STEP)
        characters.append(Character(len(characters) + 1, (left, top, left + width, top + height), ink, (left, top)))
    found = []
    for page, rows in pages.items():
        lines = tuple(Line(n, tuple(Word(k, tuple(word)) for k, word in words.items())) for n, words in rows.items())
        found.append((str(hands[page]), Page("background", page, (0, 0), f"background {page}", "rtl", BODY, lines)))
    return found


@cache
def codebook() -> dict[str, np.ndarray]:
    """Shape clusters common to all scripts, by which two pages are compared without enrolment."""
    with np.load(shipped("models/background.npz")) as stored:
        return {
            name: stored[f"codebook_{name}"].astype(np.float32) for name in ("weights", "bias", "whiten", "centres")
        }
