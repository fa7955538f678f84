"""The errors for an image that cannot be segmented."""

from ..errors import InputError
from ..page import Zone
from .page_reader import ReaderMaps
from .sizing import SMALLEST_LETTER_HEIGHT

_FEWEST_LETTERS_IN_A_TEXT = 50  # fewer tiny letters than this are taken for specks


def no_writing() -> InputError:
    """The error for a page on which nothing was found."""
    return InputError("No writing was found on this page.", "no_writing")


def no_writing_in(zone: Zone) -> InputError:
    """The error for a zone in which no writing was found."""
    if zone == "main":
        return no_writing()
    return InputError(f"No {zone} writing stands apart from the text. Choose it with --region.", "no_writing")


def refuse_if_too_small(letter_height: float, maps: ReaderMaps) -> None:
    """Raise an InputError if letters so many pixels high cannot be cut.

    The user is told to find a larger image only if there plainly is a text, since grain and specks are small too.
    """
    if letter_height >= SMALLEST_LETTER_HEIGHT:
        return
    if not (maps.sees_writing_plainly and maps.letter_count(maps.written) > _FEWEST_LETTERS_IN_A_TEXT):
        raise no_writing()
    raise InputError(
        f"The writing is too small to read: its letters are under {SMALLEST_LETTER_HEIGHT:g} pixels high. "
        "Use a larger image.",
        "too_small",
    )
