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
from .layout import Layout, LayoutLine, LayoutShape, line_geometry, parse_angle, parse_points, parse_size
from .xml_elements import inherited, outwards_from, reading_rank, reading_ranks, tag_name
from .zones import zone_of

_GROUPS = ("{*}OrderedGroup", "{*}OrderedGroupIndexed", "{*}UnorderedGroup", "{*}UnorderedGroupIndexed")
_REFERENCES = ("{*}RegionRef", "{*}RegionRefIndexed")
_LEVEL_DIRECTIONS: dict[str, Direction] = {"right-to-left": "rtl", "left-to-right": "ltr"}
_CUSTOM_TAG = re.compile(r"(?<![\w-])([\w-]+)\s*\{([^{}]*)\}")


def _all_custom(element: etree._Element, tag: str, key: str) -> Iterator[str]:
    """The values of a key in the `custom` attribute, which reads `tag {key:value; ...} tag {...}`."""
    for written_tag, entries in _CUSTOM_TAG.findall(element.get("custom", "")):
        if written_tag != tag:
            continue
        for entry in entries.split(";"):
            written_key, _, value = entry.partition(":")
            if written_key.strip() == key:
                # Transkribus escapes spaces and punctuation as \u0020.
                yield re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), value.strip())


def _custom(element: etree._Element, tag: str, key: str) -> str | None:
    return next(_all_custom(element, tag, key), None)


def _is_as_crop_wrote(line: etree._Element, tag: str, points: np.ndarray) -> bool:
    """Whether some points of a line still have the sum that `crop` noted under `tag`, and so were not redrawn."""
    return _custom(line, tag, "sum") == str(int(points.sum()))


def _points(element: etree._Element, tag: str) -> np.ndarray | None:
    """The points of an element's "Coords" or "Baseline", as rows of x, y. None if there are fewer than two."""
    child = element.find("{*}" + tag)
    if child is None:
        return None
    written = child.get("points")
    if not written:
        # In the schemas from before 2013, each point is an element.
        written = " ".join(f"{point.get('x')},{point.get('y')}" for point in child.iterfind("{*}Point"))
    return parse_points(written, least=2)


def _baseline(line: etree._Element) -> np.ndarray | None:
    """A line's baseline. One that `crop` only guessed, for other programs' sake, counts once it has been redrawn."""
    points = _points(line, "Baseline")
    is_guess = points is not None and _is_as_crop_wrote(line, "guessedBaseline", points)
    return None if is_guess else points


def _index(element: etree._Element) -> int:
    return int(element.get("index", 0))


def _text(element: etree._Element) -> str | None:
    """An element's transcription. Of several, it is the one with the lowest index."""
    alternatives = element.findall("{*}TextEquiv")
    if not alternatives:
        return None
    return min(alternatives, key=_index).findtext("{*}Unicode") or None


def _shapes(parent: etree._Element, name: str) -> Iterator[LayoutShape]:
    """The children with this tag, "Word" or "Glyph", that have an outline."""
    for element in parent.findall("{*}" + name):
        if (outline := _points(element, "Coords")) is not None:
            ink = _custom(element, "ink", "sum")
            yield LayoutShape(
                outline,
                _text(element),
                glyphs=tuple(_shapes(element, "Glyph")),
                ink=int(ink) if ink else None,
                passages=tuple(_all_custom(element, "passage", "name")),
            )


def _without_excluded_glyphs(
    line: etree._Element, outline: np.ndarray, words: tuple[LayoutShape, ...]
) -> tuple[LayoutShape, ...]:
    """The words of a line that `crop` wrote, without any glyphs that the user has left outside a redrawn outline."""
    if len(outline) < 3 or _is_as_crop_wrote(line, "outline", outline):
        return words
    polygon = outline.astype(np.float32)

    def inside(glyph: LayoutShape) -> bool:
        return cv2.pointPolygonTest(polygon, glyph.outline.mean(0).tolist(), measureDist=False) >= 0

    return tuple(replace(word, glyphs=tuple(filter(inside, word.glyphs))) for word in words)


def _in_reading_order(group: etree._Element) -> Iterator[str]:
    """The regions that a group names, depth first. An index counts only within its own group."""
    if name := group.get("regionRef"):
        yield name
    for member in sorted(group.iterchildren(*_GROUPS, *_REFERENCES), key=_index):
        yield from _in_reading_order(member)


def _place_among_siblings(element: etree._Element) -> tuple[float, float]:
    """A key that sorts by `custom` or `index`, or a table's cells by row and column. What has none comes last."""
    if index := _custom(element, "readingOrder", "index") or element.get("index"):
        return int(index), 0
    role = element.find("{*}Roles/{*}TableCellRole")
    if role is not None:
        return int(role.get("rowIndex", 0)), int(role.get("columnIndex", 0))
    if element.get("row"):
        return int(element.get("row")), int(element.get("col", 0))
    return np.inf, 0


def _lines_within(region: etree._Element) -> Iterator[etree._Element]:
    """The lines in a region and in the regions within it, depth first."""
    for child in sorted(region.iterchildren("{*}*"), key=_place_among_siblings):
        if tag_name(child) == "TextLine":
            yield child
        else:
            yield from _lines_within(child)


def _ordered_lines(page: etree._Element) -> list[etree._Element]:
    """The lines as `ReadingOrder` has them. Those that it leaves out follow, as `custom` or the file orders them."""
    ranks = reading_ranks(name for order in page.iterfind("{*}ReadingOrder") for name in _in_reading_order(order))

    def rank(line: etree._Element) -> float:
        return reading_rank((element.get("id") for element in outwards_from(line)), ranks)

    return sorted(_lines_within(page), key=rank)


def _zone_names(element: etree._Element) -> list[str]:
    """What a line or region is called. Tags on the text, such as `add {type:correction;}`, do not name it."""
    type_name = element.get("type", "")
    if type_name == "handwritten-annotation":
        # PAGE makes this a type of GraphicRegion, by which name it would be taken for a picture.
        return [type_name]
    return [tag_name(element), type_name, _custom(element, "structure", "type") or ""]


def _passages(region: etree._Element) -> list[str]:
    """The names by which a region can be chosen: the one that the user gave it, and its ID."""
    return [name for name in (_custom(region, "passage", "name"), region.get("id")) if name]


def _empty_passages(page: etree._Element) -> dict[str, np.ndarray]:
    """The outline of each text region that holds no lines, under each of its names."""
    outlines = {}
    for region in page.iter("{*}TextRegion"):
        if region.find(".//{*}TextLine") is None and (outline := _points(region, "Coords")) is not None:
            for name in _passages(region):
                outlines[name] = outline
    return outlines


def _direction(outwards: list[etree._Element]) -> Direction | None:
    """The direction that a line states, or else the nearest element round it."""
    stated = inherited(outwards, "readingDirection")
    if stated == "top-to-bottom":
        return "ttb-lr" if inherited(outwards, "textLineOrder") == "left-to-right" else "ttb-rl"
    return _LEVEL_DIRECTIONS.get(stated)


def _turn(outwards: list[etree._Element]) -> float:
    """The clockwise rotation, in degrees, that sets a line upright.

    Each `orientation` is measured on the image as it is, so the nearest one holds and they do not add up. One of 0 is
    passed over, because many programs write that on every region, whatever the page's is.
    """
    within_region = parse_angle(inherited(outwards, "readingOrientation"))
    for element in outwards:
        if orientation := parse_angle(element.get("orientation")):
            return orientation + within_region
    return within_region


def read_page_xml(file: Path, root: etree._Element, page: etree._Element) -> Layout:
    """The layout in a PAGE file, from its one `Page` element. `root` is taken only to match `read_alto`."""
    crop_record = read_crop_record(page)
    lines = []
    left_out = Counter[str]()
    block_numbers: dict[etree._Element, int] = {}
    for line in _ordered_lines(page):
        # The two outermost elements are the page and the root.
        outwards = outwards_from(line)[:-1]
        regions = outwards[1:-1]
        zone = zone_of(name for element in (line, *regions) for name in _zone_names(element))
        geometry = line_geometry(_points(line, "Coords"), _baseline(line))
        if zone is None or geometry is None:
            left_out[LeftOut.NO_PLACE if zone else LeftOut.NOT_HANDWRITING] += 1
            continue
        words = tuple(_shapes(line, "Word"))
        if crop_record:
            words = _without_excluded_glyphs(line, geometry.outline, words)
        lines.append(
            LayoutLine(
                outline=geometry.outline,
                baseline=geometry.baseline,
                text=_text(line) or " ".join(word.text for word in words if word.text) or None,
                zone=zone,
                block=block_numbers.setdefault(line.getparent(), len(block_numbers) + 1),
                words=words,
                direction=_direction(outwards),
                turn=_turn(outwards),
                passages=tuple(name for region in regions for name in _passages(region)),
            )
        )
    return Layout(
        file=file,
        image=page.get("imageFilename"),
        size=parse_size(page.get("imageWidth"), page.get("imageHeight")),
        lines=tuple(lines),
        left_out=dict(left_out),
        empty_passages=_empty_passages(page),
        crop_record=crop_record,
    )
