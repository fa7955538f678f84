"""Write a cut page as PAGE XML 2019, down to its glyphs, in the form that kraken and eScriptorium import."""

import re
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count, groupby
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from lxml import etree
from lxml.builder import ElementMaker

from .. import __version__
from ..page import Direction, Line, Page, Word
from .crop_record import ATTRIBUTE, encode_crop_record
from .layout import Layout, LayoutLine, LayoutShape, box_corners, parse_numbers, stated_direction

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"
# These characters are not allowed anywhere in XML.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# PAGE's `readingDirection` and `textLineOrder` for each direction.
_ORDERS = {
    "rtl": ("right-to-left", "top-to-bottom"),
    "ltr": ("left-to-right", "top-to-bottom"),
    "ttb-lr": ("top-to-bottom", "left-to-right"),
    "ttb-rl": ("top-to-bottom", "right-to-left"),
}
E = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE, "xsi": _INSTANCE})


def _word_shape(word: Word) -> LayoutShape:
    glyphs = tuple(
        LayoutShape(box_corners(*character.box), character.letter, ink=int(character.ink.sum()))
        for character in word.characters
    )
    return LayoutShape(box_corners(*word.box), word.text, glyphs)


def hull(outlines: list[np.ndarray]) -> np.ndarray:
    """The convex hull of several outlines, as rows of x, y in whole pixels."""
    return cv2.convexHull(np.rint(np.vstack(outlines)).astype(np.int32))[:, 0]


def layout_line(line: Line, page: Page) -> LayoutLine:
    """A cut line as a layout lists it. Its outline holds its baseline, or kraken could not lift it out."""
    words = tuple(_word_shape(word) for word in line.words)
    baseline = line.baseline
    if baseline is None:
        left, _, right, bottom = line.box
        baseline = np.array([[left, bottom], [right, bottom]])
    return LayoutLine(
        outline=hull([baseline, *(word.outline for word in words)]),
        baseline=baseline,
        text=line.text,
        zone=line.zone,
        block=line.block,
        words=words,
        direction=line.direction or page.script.direction,
        turn=line.turn,
        passages=line.passages,
    )


def _points(points: np.ndarray, limit: tuple[float, float]) -> str:
    """Rows of x, y as a `points` attribute, in whole pixels from 0 to the x and y of `limit`."""
    width, height = limit
    return " ".join(
        f"{int(min(max(round(x), 0), width))},{int(min(max(round(y), 0), height))}" for x, y in points.tolist()
    )


def _text(text: str | None) -> list[etree._Element]:
    """The element that holds a transcription, in a list that is empty if there is none."""
    return [E.TextEquiv(E.Unicode(_NOT_XML.sub("", text)))] if text else []


def _direction(direction: Direction | None) -> dict[str, str]:
    """The attributes that state a direction."""
    if direction is None:
        return {}
    reading_direction, line_order = _ORDERS[direction]
    return {"readingDirection": reading_direction, "textLineOrder": line_order}


def _orientation(turn: float) -> dict[str, str]:
    """The attribute that states a turn, which PAGE wants above -180 degrees and at most 180."""
    return {"orientation": f"{180 - (180 - turn) % 360:g}"} if turn else {}


def _long_axis(outline: np.ndarray) -> np.ndarray:
    """The two ends of an outline's middle line, from left to right or from the top down."""
    corners = cv2.boxPoints(cv2.minAreaRect(outline.astype(np.float32)))
    side_middles = (corners + np.roll(corners, 1, axis=0)) / 2
    # Each of the rectangle's two axes joins the middles of opposite sides.
    ends = max(side_middles[::2], side_middles[1::2], key=lambda pair: float(np.linalg.norm(pair[1] - pair[0])))
    x_or_y = np.ptp(ends, axis=0).argmax()
    return ends[ends[:, x_or_y].argsort()]


def _passage_tag(name: str) -> str:
    """What a `custom` attribute says of a region or a word that is in the passage of this name."""
    escaped = re.sub(r"[{};:\\\x00-\x1f]", lambda sign: f"\\u{ord(sign[0]):04x}", name)
    return f"passage {{name:{_NOT_XML.sub('', escaped)};}}"


def is_numbered_region(name: str) -> bool:
    """Whether this is a name that scribe itself gives to regions, and that changes with their order."""
    return bool(re.fullmatch(r"r\d+", name))


def _word(word: LayoutShape, size: tuple[float, float]) -> etree._Element:
    """A `Word` element with its glyphs. `size` is the image's width and height."""
    element = E.Word(E.Coords(points=_points(word.outline, size)), id="")
    if word.passages:
        element.set("custom", " ".join(map(_passage_tag, word.passages)))
    for glyph in word.glyphs:
        glyph_element = E.Glyph(E.Coords(points=_points(glyph.outline, size)), *_text(glyph.text), id="")
        if glyph.ink is not None:
            glyph_element.set("custom", f"ink {{sum:{glyph.ink};}}")
        element.append(glyph_element)
    element.extend(_text(word.text))
    return element


def _line_without_ids(line: LayoutLine, size: tuple[float, float]) -> etree._Element:
    """A `TextLine` element with its words. `size` is the image's width and height."""
    width, height = size
    # kraken refuses a line that reaches past the last pixel, and passes over one that has no baseline.
    last_pixel = width - 1, height - 1
    outline = _points(line.outline, last_pixel)
    baseline = _points(_long_axis(line.outline) if line.baseline is None else line.baseline, last_pixel)
    # The sums will show whether the points have been redrawn. eScriptorium needs `structure` to come last.
    custom = f"outline {{sum:{int(parse_numbers(outline).sum())};}}"
    if line.baseline is None:
        custom += f" guessedBaseline {{sum:{int(parse_numbers(baseline).sum())};}}"
    if line.zone == "interlinear":
        custom += " structure {type:InterlinearLine;}"
    element = E.TextLine(E.Coords(points=outline), E.Baseline(points=baseline), id="", custom=custom)
    element.extend(_word(word, size) for word in line.words)
    element.extend(_text(line.text))
    return element


_element_of_line: WeakKeyDictionary[LayoutLine, tuple[tuple[float, float], etree._Element]] = WeakKeyDictionary()
"""With the image's size. The desk saves a page after every edit, and an edit leaves most lines as they were."""


def _line(line: LayoutLine, name: str, size: tuple[float, float]) -> etree._Element:
    """A `TextLine` element whose ID is `name`, with which those of its words and glyphs begin."""
    if line not in _element_of_line or _element_of_line[line][0] != size:
        _element_of_line[line] = size, _line_without_ids(line, size)
    element = deepcopy(_element_of_line[line][1])
    element.set("id", name)
    for word_number, word in enumerate(element.iterchildren("{*}Word"), 1):
        word.set("id", f"{name}w{word_number}")
        for number, glyph in enumerate(word.iterchildren("{*}Glyph"), 1):
            glyph.set("id", f"{name}w{word_number}c{number}")
    return element


def _region(outline: np.ndarray, number: int, passages: tuple[str, ...], size: tuple[float, float]) -> etree._Element:
    """A `TextRegion` element with no lines yet, named as the first of `passages` that is worth keeping."""
    region = E.TextRegion(E.Coords(points=_points(outline, size)), id=f"r{number}")
    if name := next((name for name in passages if not is_numbered_region(name)), None):
        region.set("custom", _passage_tag(name))
    return region


def _lines_by_region(lines: tuple[LayoutLine, ...]) -> list[list[LayoutLine]]:
    """The lines, in their order, split wherever something changes that PAGE states for a whole region."""

    def stated_by_region(line: LayoutLine) -> tuple[object, ...]:
        return line.block, line.zone == "margin", line.direction, line.turn, line.passages

    return [list(region_lines) for _, region_lines in groupby(lines, stated_by_region)]


def _page(layout: Layout) -> etree._Element:
    """The `Page` element, with the crop record and all the regions."""
    assert layout.size and layout.image and layout.crop_record
    width, height = layout.size
    page_direction = stated_direction(layout.lines)
    turns = {line.turn for line in layout.lines}
    page_turn = turns.pop() if len(turns) == 1 else 0.0
    page = E.Page(
        imageFilename=_NOT_XML.sub("", layout.image),
        imageWidth=str(int(width)),
        imageHeight=str(int(height)),
        **_direction(page_direction),
        **_orientation(page_turn),
    )
    page.append(E.UserDefined(E.UserAttribute(name=ATTRIBUTE, value=encode_crop_record(layout.crop_record))))

    region_numbers = count(1)
    line_numbers = count(1)
    for lines in _lines_by_region(layout.lines):
        first = lines[0]
        region = _region(hull([line.outline for line in lines]), next(region_numbers), first.passages, layout.size)
        if first.zone == "margin":
            region.set("type", "marginalia")
        if first.direction != page_direction:
            region.attrib.update(_direction(first.direction))
        region.attrib.update(_orientation(first.turn - page_turn))
        for line in lines:
            region.append(_line(line, f"l{next(line_numbers)}", layout.size))
        page.append(region)

    # An empty region is listed under both its name and its ID, and is written only under the first.
    outlines_written = set[bytes]()
    for name, outline in layout.empty_passages.items():
        if outline.tobytes() not in outlines_written:
            outlines_written.add(outline.tobytes())
            page.append(_region(outline, next(region_numbers), (name,), layout.size))
    return page


def page_xml(layout: Layout) -> bytes:
    """A layout, which must have its size, its image and a crop record, as the bytes of a PAGE file.

    No `ReadingOrder` is written. The order is that of the file, so that the user can move a line by moving its element.
    """
    now = datetime.now(UTC).isoformat(timespec="seconds")
    metadata = E.Metadata(E.Creator(f"scribe {__version__}"), E.Created(now), E.LastChange(now))
    root = E.PcGts(metadata, _page(layout))
    root.set(f"{{{_INSTANCE}}}schemaLocation", f"{_NAMESPACE} {_NAMESPACE}/pagecontent.xsd")
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
