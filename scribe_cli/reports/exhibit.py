"""The questioned page as it is found again for a report, and the pictures that are made of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw

from ..descriptors.canvas import canvases
from ..descriptors.measures import overlaps
from ..page import Box, Page, union
from ..profiles.gallery import as_bytes
from ..results import Record
from ..scoring.training_set import Arrays
from .plots import AGAINST, FOR

OPACITY = 0.6
_LONGEST_SIDE = 2000


@dataclass(frozen=True, eq=False)
class Exhibit:
    """`kinds` and `p` (for the first of `hands`, NaN if unscored) have a value for each of the page's characters.

    `hands` are the gallery's rows for the hand in question and its nearest rival, and `names` their names.
    `index` leads from a box in the result to its character.
    """

    page: Page
    image: np.ndarray
    kinds: np.ndarray
    p: np.ndarray
    kind_names: list[str]
    reliability: np.ndarray
    gallery: Arrays
    hands: tuple[int, int]
    names: tuple[str, str]
    index: dict[Box, int]

    @cached_property
    def canvases(self) -> np.ndarray:
        return as_bytes(canvases([character.ink for character in self.page.characters]))

    @property
    def shows_rival(self) -> bool:
        """The shipped background has no specimens."""
        return bool(self.gallery["counts"][self.hands[1]].any())

    def nearest(self, character: int, hand: int) -> int | None:
        """Which of a hand's stored specimens of this character's kind is most like it."""
        specimens = self.gallery["specimens"][hand, self.kinds[character]]
        gaps = np.square(specimens - self.canvases[character].astype(float)).sum((1, 2))
        stored = specimens.any((1, 2))
        return int(np.where(stored, gaps, np.inf).argmin()) if stored.any() else None


def find_characters(boxes: Iterable[Box], page: Page) -> dict[Box, int]:
    """The character in each box. A result from another release was cut a little differently: there, the likest."""
    exact = {character.box: n for n, character in enumerate(page.characters)}
    ours, index = np.array([character.box for character in page.characters]), {}
    for box in boxes:
        if box in exact:
            index[box] = exact[box]
        elif (each := overlaps(box, ours)).any():
            index[box] = int(each.argmax())
    return index


def around(image: np.ndarray, box: Box, margin: float) -> tuple[Image.Image, Box]:
    """The part of a page round `box`, no larger than print needs, and where it lies."""
    x1, y1, x2, y2 = (
        np.add(box, np.array([-1, -1, 1, 1]) * margin).clip(0, image.shape[1::-1] * 2).astype(int)
    ).tolist()
    picture = Image.fromarray(image[y1:y2, x1:x2])
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return picture, (x1, y1, x2, y2)


def text_area(page: Page, image: np.ndarray) -> tuple[Image.Image, Box]:
    return around(image, union(line.box for line in page.lines), 2 * page.letter_height)


def paled(picture: Image.Image) -> Image.Image:
    """Grey and lightened, so that tints are not lost on brown parchment."""
    grey = np.asarray(picture.convert("L"))
    return Image.fromarray(cv2.convertScaleAbs(grey, alpha=240 / max(float(np.percentile(grey, 60)), 1))).convert("RGB")


def tinted(picture: Image.Image, frame: Box, words: list[Record], vote: str, even: float) -> Image.Image:
    """Words that lean towards the claim in blue; those against it in orange, and framed, for greyscale print."""
    sheet, scale = paled(picture), picture.width / (frame[2] - frame[0])
    pen = ImageDraw.Draw(sheet, "RGBA")
    for word in words:
        box, lean = ((np.subtract(word["box"], frame[:2] * 2)) * scale).tolist(), word[vote] - even
        alpha = int(255 * OPACITY * abs(lean) / (even if lean < 0 else 1 - even))
        pen.rectangle(box, (*ImageColor.getrgb(AGAINST if lean < 0 else FOR), alpha), "black" if lean < 0 else None, 2)
    return sheet


def side_by_side(images: list[np.ndarray]) -> np.ndarray:
    return cv2.resize(255 - np.hstack(images), None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)


def difference(own: np.ndarray, rival: np.ndarray) -> np.ndarray:
    """Dark blue where the first hand's mean form has more ink, light orange where the second's has."""
    level = rival * (own.sum() / max(rival.sum(), 1))  # or a broader pen would be all that shows
    excess = cv2.resize(own - level, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)[..., None]
    colour = np.where(excess > 0, ImageColor.getrgb(FOR), ImageColor.getrgb(AGAINST))
    return (255 + (colour - 255) * (np.abs(excess) / max(np.abs(excess).max(), 30))).astype(np.uint8)
