"""Read ALTO 2 to 4. The elements and attributes are those of the Library of Congress's schema 4.4."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from lxml import etree

from ..errors import InputError
from ..page import Direction, LeftOut
from .layout import (
    Layout,
    LayoutLine,
    LayoutShape,
    box_corners,
    line_geometry,
    parse_angle,
    parse_numbers,
    parse_points,
    parse_size,
)
from .xml_elements import inherited, outwards_from, reading_rank, reading_ranks, tag_name
from .zones import zone_of

_DIRECTIONS: dict[str, Direction] = {"ltr": "ltr", "rtl": "rtl", "ttb": "ttb-rl"}
_MARGINS = ("TopMargin", "BottomMargin", "LeftMargin", "RightMargin")


def _outline(element: etree._Element) -> np.ndarray | None:
    """An element's polygon or else its box, as rows of x, y. None if it has neither."""
    polygon = element.find("{*}Shape/{*}Polygon")
    if polygon is not None and (points := parse_points(polygon.get("POINTS"), least=3)) is not None:
        return points
    box = parse_numbers(" ".join(element.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")))
    if len(box) != 4:
        return None
    left, top, width, height = box
    return box_corners(left, top, left + width, top + height)


def _shapes(parent: etree._Element, name: str) -> Iterator[LayoutShape]:
    """The children with this tag, "String" for words or "Glyph", that have an outline."""
    for element in parent.findall("{*}" + name):
        if (outline := _outline(element)) is not None:
            yield LayoutShape(outline, element.get("CONTENT"), tuple(_shapes(element, "Glyph")))


def _line_outline(line: etree._Element, words: tuple[LayoutShape, ...]) -> np.ndarray | None:
    """The line's own outline, or else the box round its words, since ALTO makes the first optional."""
    if (outline := _outline(line)) is not None or not words:
        return outline
    points = np.vstack([word.outline for word in words])
    return box_corners(*points.min(0), *points.max(0))


def _ids_in_reading_order(root: etree._Element) -> list[str]:
    """The IDs that `ReadingOrder` lists or, failing that, those of the blocks along their `IDNEXT` links."""
    references = root.iterfind("{*}ReadingOrder//{*}ElementRef")
    if ordered := [name for reference in references for name in reference.get("REF", "").split()]:
        return ordered

    next_block = {block.get("ID"): block.get("IDNEXT") for block in root.iter("{*}TextBlock", "{*}ComposedBlock")}
    linked_to = set(next_block.values()) - {None}
    if not linked_to:
        return []
    chain_starts = [name for name in next_block if name not in linked_to]
    for name in chain_starts:
        # Each link is removed as it is followed, so that a chain which loops back comes to an end.
        while name in next_block:
            ordered.append(name)
            name = next_block.pop(name)
    return ordered


def _ordered_lines(root: etree._Element, page: etree._Element) -> list[etree._Element]:
    """The lines in reading order, which may name lines, their words or their blocks. What it leaves out comes last."""
    ranks = reading_ranks(_ids_in_reading_order(root))

    def rank(line: etree._Element) -> float:
        elements = (line, *line.findall("{*}String"), *line.iterancestors())
        return reading_rank((element.get("ID") for element in elements), ranks)

    return sorted(page.iter("{*}TextLine"), key=rank)


def _tag_labels(root: etree._Element) -> dict[str, str]:
    """The label of each tag that may name a zone, by its ID."""
    # A named entity, such as a number or a seal that the text speaks of, says nothing of the layout.
    tags = [tag for tag in root.iterfind("{*}Tags/*") if tag_name(tag) != "NamedEntityTag"]
    return {tag.get("ID"): tag.get("LABEL", "") for tag in tags}


def _zone_names(element: etree._Element, labels: dict[str, str]) -> list[str]:
    """What a line or a block is called, by which its zone is told."""
    names = [labels.get(reference, "") for reference in element.get("TAGREFS", "").split()]
    names.append(element.get("TYPE", ""))
    if tag_name(element) in _MARGINS:
        names.append("margin")
    return names


def read_alto(file: Path, root: etree._Element, page: etree._Element) -> Layout:
    """The layout in an ALTO file, from its root element and its one `Page` element."""
    size = parse_size(page.get("WIDTH"), page.get("HEIGHT"))
    if size is None and (root.findtext(".//{*}MeasurementUnit") or "pixel").strip() != "pixel":
        raise InputError(f"{file} is not in pixels and gives no page size to scale it by.", "bad_layout")
    labels = _tag_labels(root)
    lines = []
    left_out = Counter[str]()
    block_numbers: dict[etree._Element, int] = {}
    for line in _ordered_lines(root, page):
        outwards = outwards_from(line)
        words = tuple(_shapes(line, "String"))
        zone = zone_of(name for element in outwards for name in _zone_names(element, labels))
        geometry = line_geometry(_line_outline(line, words), parse_points(line.get("BASELINE"), least=2))
        if zone is None or geometry is None:
            left_out[LeftOut.NO_PLACE if zone else LeftOut.NOT_HANDWRITING] += 1
            continue
        lines.append(
            LayoutLine(
                outline=geometry.outline,
                baseline=geometry.baseline,
                text=" ".join(word.get("CONTENT", "") for word in line.findall("{*}String")).strip() or None,
                zone=zone,
                block=block_numbers.setdefault(line.getparent(), len(block_numbers) + 1),
                words=words,
                direction=_DIRECTIONS.get(inherited(outwards, "BASEDIRECTION")),
                # ROTATION is how far the text is turned anticlockwise, and so how far clockwise sets it right.
                turn=parse_angle(inherited(outwards, "ROTATION")),
                passages=tuple(element.get("ID") for element in line.iterancestors() if element.get("ID")),
            )
        )
    return Layout(file, image=root.findtext(".//{*}fileName"), size=size, lines=tuple(lines), left_out=dict(left_out))
