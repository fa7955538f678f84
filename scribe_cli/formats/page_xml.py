"""Read PAGE XML as PRImA's schemas define it, and as Transkribus, eScriptorium and OCR-D extend it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from lxml import etree

from ..page import Direction, LeftOut
from .crop_record import read_crop_record
from .layout import Layout, LayoutLine, Shape, line_geometry, parse_numbers, parse_points, parse_size
from .zones import zone_of

_GROUPS = ("{*}OrderedGroup", "{*}OrderedGroupIndexed", "{*}UnorderedGroup", "{*}UnorderedGroupIndexed")
_REFERENCES = ("{*}RegionRef", "{*}RegionRefIndexed")


def _custom(element: etree._Element, tag: str, key: str) -> str | None:
    """A value in the `custom` attribute, which reads `tag {key:value; ...} tag {...}`."""
    for name, body in re.findall(r"(?<![\w-])([\w-]+)\s*\{([^{}]*)\}", element.get("custom", "")):
        for entry in body.split(";") if name == tag else ():
            found, _, value = entry.partition(":")
            if found.strip() == key:
                # Transkribus escapes spaces and punctuation as \u0020.
                return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), value.strip())
    return None


def _points(element: etree._Element, child: str) -> np.ndarray | None:
    found = element.find("{*}" + child)
    if found is None:
        return None
    # Before 2013 each point was an element.
    listed = found.get("points") or " ".join(f"{p.get('x')},{p.get('y')}" for p in found.iterfind("{*}Point"))
    return parse_points(listed, 2)


def _baseline(line: etree._Element) -> np.ndarray | None:
    """A baseline that `crop` only guessed, for other programs' sake, counts once the user has redrawn it."""
    points = _points(line, "Baseline")
    is_guess = points is not None and _custom(line, "guessedBaseline", "sum") == str(int(points.sum()))
    return None if is_guess else points


def _text(element: etree._Element) -> str | None:
    readings = sorted(element.findall("{*}TextEquiv"), key=lambda reading: int(reading.get("index", 0)))
    return (readings[0].findtext("{*}Unicode") or None) if readings else None


def _shapes(parent: etree._Element, name: str) -> Iterator[Shape]:
    for element in parent.findall("{*}" + name):
        if (outline := _points(element, "Coords")) is not None:
            ink = _custom(element, "ink", "sum")
            yield Shape(outline, _text(element), tuple(_shapes(element, "Glyph")), int(ink) if ink else None)


def _without_excluded_glyphs(line: etree._Element, outline: np.ndarray, words: tuple[Shape, ...]) -> tuple[Shape, ...]:
    """Where the user has redrawn the outline of a line that `crop` wrote, the glyphs left outside it go."""
    if len(outline) < 3 or _custom(line, "outline", "sum") == str(int(outline.sum())):
        return words
    polygon = outline.astype(np.float32)

    def inside(glyph: Shape) -> bool:
        return cv2.pointPolygonTest(polygon, glyph.outline.mean(0).tolist(), False) >= 0

    return tuple(replace(word, glyphs=tuple(filter(inside, word.glyphs))) for word in words)


def _in_reading_order(group: etree._Element) -> Iterator[str]:
    """The regions that a group names, depth first. An index counts only within its own group."""
    if name := group.get("regionRef"):
        yield name
    for member in sorted(group.iterchildren(*_GROUPS, *_REFERENCES), key=lambda each: int(each.get("index", 0))):
        yield from _in_reading_order(member)


def _place_among_siblings(element: etree._Element) -> tuple[float, float]:
    """By `custom` or `index`, or for a table's cell by row and column. What has none keeps its place, last."""
    if index := _custom(element, "readingOrder", "index") or element.get("index"):
        return int(index), 0
    role = element.find("{*}Roles/{*}TableCellRole")
    if role is not None:
        return int(role.get("rowIndex", 0)), int(role.get("columnIndex", 0))
    return (int(element.get("row")), int(element.get("col", 0))) if element.get("row") else (np.inf, 0)


def _lines_within(region: etree._Element) -> Iterator[etree._Element]:
    for child in sorted(region.iterchildren("{*}*"), key=_place_among_siblings):
        if etree.QName(child).localname == "TextLine":
            yield child
        else:
            yield from _lines_within(child)


def _ordered_lines(page: etree._Element) -> list[etree._Element]:
    """`ReadingOrder` comes first. The regions that it leaves out follow, as `custom` or the file orders them."""
    ordered = [name for order in page.iterfind("{*}ReadingOrder") for name in _in_reading_order(order)]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(ordered))}

    def rank(line: etree._Element) -> float:
        names = (element.get("id") for element in (line, *line.iterancestors()))
        return next((ranks[name] for name in names if name in ranks), np.inf)

    return sorted(_lines_within(page), key=rank)


def _names(element: etree._Element) -> list[str]:
    """What a line or region is called. Tags on the text, such as `add {type:correction;}`, do not name it."""
    kind, name = etree.QName(element).localname, element.get("type", "")
    if name == "handwritten-annotation":  # PAGE files these under graphics
        return [name]
    return [kind, name, _custom(element, "structure", "type") or ""]


def _passages(region: etree._Element) -> list[str]:
    return [name for name in (_custom(region, "passage", "name"), region.get("id")) if name]


def _inherited(outwards: list[etree._Element], attribute: str) -> str | None:
    return next(filter(None, (element.get(attribute) for element in outwards)), None)


def _direction(outwards: list[etree._Element]) -> Direction | None:
    reading = _inherited(outwards, "readingDirection")
    if reading == "top-to-bottom":
        return "ttb-lr" if _inherited(outwards, "textLineOrder") == "left-to-right" else "ttb-rl"
    return "rtl" if reading == "right-to-left" else "ltr" if reading == "left-to-right" else None


def _turn(outwards: list[etree._Element]) -> float:
    """Each `orientation` is measured on the image as it is, so the nearest one holds and they do not add up.

    Many programs write 0 on every region, which then says nothing against the page's.
    """
    angles = (float(parse_numbers(element.get("orientation", "")).sum()) for element in outwards)
    within_region = float(parse_numbers(_inherited(outwards, "readingOrientation") or "").sum())
    return next(filter(None, angles), 0.0) + within_region


def read_page_xml(file: Path, root: etree._Element, page: etree._Element) -> Layout:
    crop_record = read_crop_record(page)
    lines, left_out = [], Counter[str]()
    blocks: dict[etree._Element, int] = {}
    for line in _ordered_lines(page):
        outwards = [line, *line.iterancestors()][:-1]  # the line, its regions and the page
        zone = zone_of(name for element in outwards[:-1] for name in _names(element))
        geometry = line_geometry(_points(line, "Coords"), _baseline(line))
        if zone is None or geometry is None:
            left_out[LeftOut.NO_PLACE if zone else LeftOut.NOT_HANDWRITING] += 1
            continue
        words = tuple(_shapes(line, "Word"))
        if crop_record:
            words = _without_excluded_glyphs(line, geometry[0], words)
        lines.append(
            LayoutLine(
                *geometry,
                text=_text(line) or " ".join(word.text for word in words if word.text) or None,
                zone=zone,
                block=blocks.setdefault(line.getparent(), len(blocks) + 1),
                words=words,
                direction=_direction(outwards),
                turn=_turn(outwards),
                passages=tuple(name for region in outwards[1:-1] for name in _passages(region)),
            )
        )
    empty_passages = {
        name: outline
        for region in page.iter("{*}TextRegion")
        if region.find(".//{*}TextLine") is None and (outline := _points(region, "Coords")) is not None
        for name in _passages(region)
    }
    size = parse_size(page.get("imageWidth"), page.get("imageHeight"))
    return Layout(file, page.get("imageFilename"), size, tuple(lines), dict(left_out), empty_passages, crop_record)
