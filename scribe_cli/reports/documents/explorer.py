"""The data for `templates/explorer.js`, by which the HTML zooms the page, opens a word and switches the vote."""

import base64
import io
from functools import cache

import msgspec
import numpy as np

from ...descriptors.canvas import canvases
from ...reading.specimens import Specimen
from ...results import CharacterScore, Record, Verification, present
from ..document import Document
from ..exhibit import Exhibit, Model, ShownHand
from ..pictures import TextArea
from ..plates import window

_MODELS_OF_A_LETTER = 8
_MARGIN = 0.3
"""In letter heights."""
_PIXELS = 48
"""To a letter height."""


def _model(specimen: Specimen) -> Record:
    (x1, y1, _, _), (width, height), stream = specimen.box, specimen.size, io.BytesIO()
    margin = _MARGIN * specimen.letter_height
    window(specimen, x1 - margin, y1 - margin, width + 2 * _MARGIN, height + 2 * _MARGIN, _PIXELS).save(stream, "jpeg")
    return {
        "picture": f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}",
        "source": f"{specimen.citation.name}, l. {specimen.line}" if specimen.citation else "",
    }


def add_explorer(document: Document, result: Verification, exhibit: Exhibit, area: TextArea) -> None:
    page, numbers = exhibit.found.page, dict[Specimen, int]()
    pictures = canvases([character.ink for character in page.characters])

    @cache
    def models(hand: ShownHand, letter: str) -> list[Model]:
        return hand.models(letter, _MODELS_OF_A_LETTER)

    def nearest(hand: ShownHand, character: int) -> int | None:
        candidates = models(hand, exhibit.letter_of.get(page.characters[character], ""))
        best = min(candidates, key=lambda model: np.square(model.canvas - pictures[character]).sum(), default=None)
        return None if best is None else numbers.setdefault(best.specimen, len(numbers))

    def placed(score: CharacterScore) -> Record:
        (place,) = area.placed([present(score.box)]).round().astype(int).tolist()
        character = exhibit.character_in[present(score.box)]
        return {
            "letter": score.letter,
            "p": score.p,
            "place": place,
            "nearest": [nearest(h, character) for h in exhibit.hands],
        }

    boxes = area.placed([present(word.box) for word in result.words()]).round().astype(int).tolist()
    words = [
        msgspec.structs.asdict(word)
        | {"box": box, "characters": [placed(score) for score in word.characters if score.box in exhibit.character_in]}
        for word, box in zip(result.words(), boxes, strict=True)
    ]
    document.explorer = {
        "frame": [0, 0, *area.picture.size],
        "margin": round(_MARGIN * page.letter_height * area.scale),
        "rtl": page.script.right_to_left,
        "words": words,
        "models": [_model(specimen) for specimen in numbers],
        "claim": result.claim,
        "hands": [hand.name for hand in exhibit.hands],
        "vote": result.vote,
        "votes": {"soft": result.soft, "majority": result.majority, "weighted": result.weighted},
    }
