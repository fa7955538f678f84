"""Read ALTO 2 to 4. The elements and attributes are those of the Library of Congress's schema 4.4."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from lxml import etree

from ..errors import InputError
from ..page import Direction, LeftOut
from .layout import Layout, LayoutLine, Shape, line_geometry, parse_numbers, parse_points, parse_size
from .zones import zone_of

_DIRECTIONS: dict[str, Direction] = {"ltr": "ltr", "rtl": "rtl", "ttb": "ttb-rl"}
_MARGINS = ("TopMargin", "BottomMargin", "LeftMargin", "RightMargin")


def _outline(element: etree._Element) -> np.ndarray | None:
    polygon = element.find("{*}Shape/{*}Polygon")
    if polygon is not None and (points := parse_points(polygon.get("POINTS"), 3)) is not None:
        return points
    box = parse_numbers(" ".join(element.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")))
    return box[:2] + box[2:] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) if len(box) == 4 else None


def _shapes(parent: etree._Element, name: str) -> Iterator[Shape]:
    for element in parent.findall("{*}" + name):
        if (outline := _outline(element)) is not None:
            yield Shape(outline, element.get("CONTENT"), tuple(_shapes(element, "Glyph")))


def _line_outline(line: etree._Element, words: tuple[Shape, ...]) -> np.ndarray | None:
    """The line's own outline, or else the box round its words, since ALTO makes the first optional."""
    if (outline := _outline(line)) is not None or not words:
        return outline
    points = np.vstack([word.outline for word in words])
    (x1, y1), (x2, y2) = points.min(0), points.max(0)
    return np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]])


def _ranks(root: etree._Element) -> dict[str, int]:
    """The place of each ID in `ReadingOrder`, or failing that along the blocks' `IDNEXT` links."""
    ordered = [name for ref in root.iterfind("{*}ReadingOrder//{*}ElementRef") for name in ref.get("REF", "").split()]
    if not ordered:
        following = {block.get("ID"): block.get("IDNEXT") for block in root.iter("{*}TextBlock", "{*}ComposedBlock")}
        followers = set(following.values()) - {None}
        for name in [name for name in following if followers and name not in followers]:
            while name in following:
                ordered.append(name)
                name = following.pop(name)
    return {name: rank for rank, name in enumerate(dict.fromkeys(ordered))}


def _rank(line: etree._Element, ranks: dict[str, int]) -> float:
    """A reading order may name lines, their words or their blocks. What it leaves out comes last."""
    names = (element.get("ID") for element in (line, *line.findall("{*}String"), *line.iterancestors()))
    return next((ranks[name] for name in names if name in ranks), np.inf)


def _names(element: etree._Element, labels: dict[str, str]) -> list[str]:
    kind = etree.QName(element).localname
    tagged = [labels.get(reference, "") for reference in element.get("TAGREFS", "").split()]
    return [*tagged, element.get("TYPE", ""), "margin" if kind in _MARGINS else ""]


def read_alto(file: Path, root: etree._Element, page: etree._Element) -> Layout:
    size = parse_size(page.get("WIDTH"), page.get("HEIGHT"))
    if size is None and (root.findtext(".//{*}MeasurementUnit") or "pixel").strip() != "pixel":
        raise InputError(f"{file} is not in pixels and gives no page size to scale it by.", "bad_layout")
    # A named entity, such as a number or a seal that the text speaks of, says nothing of the layout.
    tags = [tag for tag in root.iterfind("{*}Tags/*") if etree.QName(tag).localname != "NamedEntityTag"]
    labels, ranks = {tag.get("ID"): tag.get("LABEL", "") for tag in tags}, _ranks(root)
    lines, left_out = [], Counter[str]()
    blocks: dict[etree._Element, int] = {}
    for line in sorted(page.iter("{*}TextLine"), key=lambda line: _rank(line, ranks)):
        outwards = [line, *line.iterancestors()]
        words = tuple(_shapes(line, "String"))
        zone = zone_of(name for element in outwards for name in _names(element, labels))
        geometry = line_geometry(_line_outline(line, words), parse_points(line.get("BASELINE"), 2))
        if zone is None or geometry is None:
            left_out[LeftOut.NO_PLACE if zone else LeftOut.NOT_HANDWRITING] += 1
            continue
        direction = next(filter(None, (element.get("BASEDIRECTION") for element in outwards)), "")
        # ROTATION is how far the text is turned anticlockwise, and so how far clockwise sets it right.
        rotation = next(filter(None, (element.get("ROTATION") for element in outwards)), "0")
        lines.append(
            LayoutLine(
                *geometry,
                text=" ".join(word.get("CONTENT", "") for word in line.findall("{*}String")).strip() or None,
                zone=zone,
                block=blocks.setdefault(line.getparent(), len(blocks) + 1),
                words=words,
                direction=_DIRECTIONS.get(direction),
                turn=float(parse_numbers(rotation).sum()),
                passages=tuple(element.get("ID") for element in outwards[1:] if element.get("ID")),
            )
        )
    return Layout(file, root.findtext(".//{*}fileName"), size, tuple(lines), dict(left_out))
