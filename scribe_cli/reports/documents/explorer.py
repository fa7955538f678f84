"""The data for `templates/explorer.js`, by which the HTML zooms the page, opens a word and switches the vote."""

from collections.abc import Hashable

import msgspec
import numpy as np

from ...descriptors.canvas import CANVAS_SIDE
from ...page import Box
from ...results import CharacterScore, Record, Verification, WordScore, present
from ...segmentation.view import turned_view
from ..document import Document
from ..exhibit import Exhibit
from ..pictures import OPACITY, paled, text_area
from ..plots import AGAINST, FOR

_SPRITES_ACROSS = 64


class _Sprites:
    """The pictures of characters and specimens, gathered on one sheet, since thousands of images would load slowly."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._canvases: list[np.ndarray] = []

    def number_of(self, key: Hashable, canvas: np.ndarray) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._canvases)
            self._canvases.append(canvas)
        return self._numbers[key]

    def sheet(self) -> np.ndarray:
        """Dark on white, in rows of _SPRITES_ACROSS."""
        row_count = len(self._canvases) // _SPRITES_ACROSS + 1
        cells = np.zeros((row_count * _SPRITES_ACROSS, CANVAS_SIDE, CANVAS_SIDE), np.uint8)
        for number, canvas in enumerate(self._canvases):
            cells[number] = canvas
        grid = cells.reshape(row_count, _SPRITES_ACROSS, CANVAS_SIDE, CANVAS_SIDE)
        return 255 - grid.swapaxes(1, 2).reshape(row_count * CANVAS_SIDE, _SPRITES_ACROSS * CANVAS_SIDE)


def _character(score: CharacterScore, number: int, exhibit: Exhibit, sprites: _Sprites) -> Record:
    letter_class = int(exhibit.letter_classes[number])
    nearest: list[int | None] = []
    for hand in exhibit.hands:
        if (specimen := exhibit.nearest_specimen(number, hand)) is None:
            nearest.append(None)
        else:
            place = hand, letter_class, specimen
            nearest.append(sprites.number_of(place, exhibit.gallery.specimens[place]))
    own_sprite = sprites.number_of(number, exhibit.canvases[number])
    return {"letter": score.letter, "p": score.p, "sprite": own_sprite, "nearest": nearest}


def _word(word: WordScore, upright_box: Box, exhibit: Exhibit, sprites: _Sprites) -> Record:
    characters = [
        _character(score, exhibit.character_in[score.box], exhibit, sprites)
        for score in word.characters
        if score.box in exhibit.character_in
    ]
    return msgspec.structs.asdict(word) | {"box": upright_box, "characters": characters}


def add_explorer(document: Document, result: Verification, exhibit: Exhibit, even: float) -> None:
    detail = text_area(exhibit.page, exhibit.photograph)
    upright = turned_view(exhibit.photograph, result.turned or 0)
    (x1, y1, x2, y2), *boxes = upright.boxes_in_view([detail.frame, *(present(word.box) for word in result.words())])
    sprites = _Sprites()
    words = [_word(word, box, exhibit, sprites) for word, box in zip(result.words(), boxes, strict=True)]
    document.explorer = {
        "image": document.store(paled(detail.picture).rotate(-upright.turn, expand=True), "jpeg"),
        "frame": [x1, y1, x2 - x1, y2 - y1],
        "sprites": document.store(sprites.sheet(), "jpeg"),
        "across": _SPRITES_ACROSS,
        "words": words,
        "hands": exhibit.shown_names,
        "vote": result.vote,
        "votes": {"soft": result.soft, "majority": result.majority, "weighted": result.weighted},
        "even": even,
        "for": FOR,
        "against": AGAINST,
        "opacity": OPACITY,
    }
