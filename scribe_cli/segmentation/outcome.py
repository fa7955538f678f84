"""The result of segmenting an image."""

from dataclasses import dataclass

from ..page import Addition, Coverage, Cutting, Doubt, Line, Script


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The writing that was found in one image. Each attribute becomes that of the same name in a `Page`.

    Attributes:
        lines: The lines in reading order, with their words and characters.
        script: The direction of the writing, and whether it is joined.
        letter_height: In the image's pixels.
        settled: Whether the characters were given, by a layout or as a crop, and so must not be cut again.
        cuttings: The records from which the same strips can be drawn again.
        coverage: How much of the writing was read. Only a whole page that was read from its ink alone has one.
        additions: The lines of the other zones of such a page, if they were asked for.
        doubts: What the ink did not show clearly.
    """

    lines: tuple[Line, ...]
    script: Script
    letter_height: float
    settled: bool
    cuttings: tuple[Cutting, ...]
    coverage: Coverage | None = None
    additions: tuple[Addition, ...] = ()
    doubts: frozenset[Doubt] = frozenset()
