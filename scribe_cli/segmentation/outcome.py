"""What segmentation gives."""

from dataclasses import dataclass

from ..page import Coverage, Cutting, Direction, Doubt, Line


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The fields are those of a Page."""

    lines: tuple[Line, ...]
    direction: Direction
    body: float
    joined: bool
    settled: bool
    cuttings: tuple[Cutting, ...]
    coverage: Coverage | None = None
    doubts: frozenset[Doubt] = frozenset()
