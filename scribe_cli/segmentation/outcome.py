"""What segmentation gives."""

from dataclasses import dataclass

from ..page import Coverage, Cutting, Doubt, Line, Script


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The fields are those of a Page."""

    lines: tuple[Line, ...]
    script: Script
    letter_height: float
    settled: bool
    cuttings: tuple[Cutting, ...]
    coverage: Coverage | None = None
    doubts: frozenset[Doubt] = frozenset()
