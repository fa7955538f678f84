"""Which of a page's images to fetch, where it has several: the bands of a multispectral scan, or a flap."""

import re
from dataclasses import dataclass, replace

from ...errors import InputError, UsageError
from .presentation import Canvas, Picture
from .values import one_line

_ALL = "all"


@dataclass(frozen=True)
class ChosenImage:
    """One image that is to be fetched and saved as a file.

    Attributes:
        canvas: Its page.
        index: Its place among that page's images, from 1.
        picture: The image itself.
        notices: What the user should know of how it was chosen.
    """

    canvas: Canvas
    index: int
    picture: Picture
    notices: tuple[str, ...] = ()


def choose(canvases: list[Canvas], choice: str | None) -> list[ChosenImage]:
    """The images that `choice` names on each canvas: a number, a label, or `all`. By default, the first."""
    if choice is None:
        return [_first(canvas) for canvas in canvases]
    if not any(_matching(canvas, choice) for canvas in canvases):
        fullest = max(canvases, key=lambda canvas: len(canvas.pictures))
        raise UsageError(f'--choice "{choice}" names no image. Page {fullest.number} has: {_listing(fullest)}.')
    return [wanted for canvas in canvases for wanted in _chosen(canvas, choice)]


def _listing(canvas: Canvas) -> str:
    """A page's images as a message lists them: `1 (visible), 2 (infrared)`."""
    labels = (one_line(picture.label) or "no label" for picture in canvas.pictures)
    return ", ".join(f"{index} ({label})" for index, label in enumerate(labels, 1))


def _first(canvas: Canvas) -> ChosenImage:
    """A page's first image, with a notice if it has others."""
    count = len(canvas.pictures)
    if count == 1:
        return ChosenImage(canvas, 1, canvas.pictures[0])
    notice = (
        f"This page has {count} images: {_listing(canvas)}. The first was taken. "
        "For another, add --choice with its number or label, or --choice all."
    )
    return ChosenImage(canvas, 1, canvas.pictures[0], notices=(notice,))


def _matching(canvas: Canvas, choice: str) -> list[int]:
    """The places of the images that `choice` names. A number comes before a label, and a label before its words."""
    asked = one_line(choice).casefold()
    labels = {index: one_line(picture.label).casefold() for index, picture in enumerate(canvas.pictures, 1)}
    if asked == _ALL:
        return list(labels)
    if not asked:
        return []
    as_words = re.compile(rf"(?<!\w){re.escape(asked)}(?!\w)")
    return (
        [index for index in labels if str(index) == asked]
        or [index for index, label in labels.items() if label == asked]
        or [index for index, label in labels.items() if as_words.search(label)]
    )


def _chosen(canvas: Canvas, choice: str) -> list[ChosenImage]:
    """The images that `choice` names on one page; or its only image; or else one that carries the problem."""
    if indices := _matching(canvas, choice):
        return [ChosenImage(canvas, index, canvas.pictures[index - 1]) for index in indices]
    # Often only a few leaves have several images, and the user still wants the rest of the book.
    if len(canvas.pictures) == 1:
        return [
            ChosenImage(canvas, 1, canvas.pictures[0], (f'This page has no image "{choice}". Its only one was taken.',))
        ]
    message = f'This page has no image "{choice}". Give --choice one of these: {_listing(canvas)}.'
    return [ChosenImage(canvas, 1, replace(canvas.pictures[0], problem=InputError(message, "not_found")))]
