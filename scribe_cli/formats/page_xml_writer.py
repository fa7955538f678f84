"""Write a cut page as PAGE XML 2019, down to its glyphs, in the form that kraken and eScriptorium import."""

import re
from collections import Counter
from datetime import UTC, datetime
from itertools import groupby

import cv2
import numpy as np
from lxml import etree
from lxml.builder import ElementMaker

from .. import __version__
from ..page import Box, Direction, Line, Page
from .crop_record import ATTRIBUTE, encode_crop_record
from .layout import Layout, LayoutLine, Shape, parse_numbers

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ORDERS = {
    "rtl": ("right-to-left", "top-to-bottom"),
    "ltr": ("left-to-right", "top-to-bottom"),
    "ttb-lr": ("top-to-bottom", "left-to-right"),
    "ttb-rl": ("top-to-bottom", "right-to-left"),
}
E = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE, "xsi": _INSTANCE})


def _corners(box: Box) -> np.ndarray:
    x1, y1, x2, y2 = box
    return np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]])


def _hull(outlines: list[np.ndarray]) -> np.ndarray:
    return cv2.convexHull(np.rint(np.vstack(outlines)).astype(np.int32))[:, 0]


def layout_line(line: Line, page: Page) -> LayoutLine:
    """A cut line as a layout lists it. Its outline holds its baseline, or kraken could not lift it out."""
    words = tuple(
        Shape(
            _corners(word.box),
            word.text,
            tuple(Shape(_corners(c.box), c.letter, ink=int(c.ink.sum())) for c in word.characters),
        )
        for word in line.words
    )
    baseline = _corners(line.box)[[3, 2]] if line.baseline is None else line.baseline
    outline = _hull([baseline, *(word.outline for word in words)])
    direction = line.direction or page.script.direction
    return LayoutLine(outline, baseline, line.text, line.zone, line.block, words, direction, line.turn, line.passages)


def _points(points: np.ndarray, limit: tuple[float, float]) -> str:
    return " ".join(f"{x},{y}" for x, y in np.rint(points).clip(0, limit).astype(int).tolist())


def _text(text: str | None) -> list[etree._Element]:
    return [E.TextEquiv(E.Unicode(_NOT_XML.sub("", text)))] if text else []


def _direction(direction: Direction | None) -> dict[str, str]:
    return dict(zip(("readingDirection", "textLineOrder"), _ORDERS[direction], strict=True)) if direction else {}


def _orientation(turn: float) -> dict[str, str]:
    """PAGE wants more than -180 and at most 180."""
    return {"orientation": f"{180 - (180 - turn) % 360:g}"} if turn else {}


def _long_axis(outline: np.ndarray) -> np.ndarray:
    """The two ends of an outline's middle line, from left to right or from the top down."""
    corners = cv2.boxPoints(cv2.minAreaRect(outline.astype(np.float32)))
    middles = (corners + np.roll(corners, 1, axis=0)) / 2
    ends = max(middles[::2], middles[1::2], key=lambda pair: float(np.linalg.norm(pair[1] - pair[0])))
    return ends[ends[:, np.ptp(ends, axis=0).argmax()].argsort()]


def _line(line: LayoutLine, name: str, size: tuple[float, float]) -> etree._Element:
    last_pixel = size[0] - 1, size[1] - 1  # kraken refuses a line that reaches past it
    outline = _points(line.outline, last_pixel)
    baseline = _points(_long_axis(line.outline) if line.baseline is None else line.baseline, last_pixel)
    # The sums show whether the points have been redrawn. eScriptorium needs `structure` to come last.
    custom = f"outline {{sum:{int(parse_numbers(outline).sum())};}}"
    if line.baseline is None:  # kraken passes over a line that has none
        custom += f" guessedBaseline {{sum:{int(parse_numbers(baseline).sum())};}}"
    if line.zone == "interlinear":
        custom += " structure {type:InterlinearLine;}"
    element = E.TextLine(E.Coords(points=outline), E.Baseline(points=baseline), id=name, custom=custom)
    for word_number, word in enumerate(line.words, 1):
        word_name, glyphs = f"{name}w{word_number}", []
        for number, glyph in enumerate(word.glyphs, 1):
            ink = {} if glyph.ink is None else {"custom": f"ink {{sum:{glyph.ink};}}"}
            coords = E.Coords(points=_points(glyph.outline, size))
            glyphs.append(E.Glyph(coords, *_text(glyph.text), id=f"{word_name}c{number}", **ink))
        element.append(E.Word(E.Coords(points=_points(word.outline, size)), *glyphs, *_text(word.text), id=word_name))
    element.extend(_text(line.text))
    return element


def _region(outline: np.ndarray, number: int, passages: tuple[str, ...], size: tuple[float, float]) -> etree._Element:
    region = E.TextRegion(E.Coords(points=_points(outline, size)), id=f"r{number}")
    # The names that crop itself gives to regions change with their order, so they are not kept.
    if name := next((name for name in passages if not re.fullmatch(r"r\d+", name)), None):
        escaped = re.sub(r"[{};:\\\x00-\x1f]", lambda sign: f"\\u{ord(sign[0]):04x}", name)
        region.set("custom", f"passage {{name:{_NOT_XML.sub('', escaped)};}}")
    return region


def page_xml(layout: Layout) -> bytes:
    """The order of reading is the order in the file, so that moving a line there moves it."""
    assert layout.size and layout.image and layout.crop_record
    size = layout.size
    direction = Counter(line.direction for line in layout.lines if line.direction).most_common(1)[0][0]
    turns = {line.turn for line in layout.lines}
    page_turn = turns.pop() if len(turns) == 1 else 0.0
    page = E.Page(
        imageFilename=_NOT_XML.sub("", layout.image),
        imageWidth=str(int(size[0])),
        imageHeight=str(int(size[1])),
        **_direction(direction),
        **_orientation(page_turn),
    )
    page.append(E.UserDefined(E.UserAttribute(name=ATTRIBUTE, value=encode_crop_record(layout.crop_record))))

    def shared_by_a_region(numbered: tuple[int, LayoutLine]) -> tuple[object, ...]:
        line = numbered[1]
        return line.block, line.zone == "margin", line.direction, line.turn, line.passages

    for _, run in groupby(enumerate(layout.lines, 1), shared_by_a_region):
        lines = dict(run)
        first = next(iter(lines.values()))
        region = _region(_hull([line.outline for line in lines.values()]), len(page), first.passages, size)
        region.attrib.update({"type": "marginalia"} if first.zone == "margin" else {})
        region.attrib.update(_direction(first.direction) if first.direction != direction else {})
        region.attrib.update(_orientation(first.turn - page_turn))
        region.extend(_line(line, f"l{number}", size) for number, line in lines.items())
        page.append(region)
    written = set[bytes]()
    for name, outline in layout.empty_passages.items():
        if outline.tobytes() not in written:  # a region answers to its name and to its id
            written.add(outline.tobytes())
            page.append(_region(outline, len(page), (name,), size))

    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = E.PcGts(E.Metadata(E.Creator(f"scribe {__version__}"), E.Created(now), E.LastChange(now)), page)
    root.set(f"{{{_INSTANCE}}}schemaLocation", f"{_NAMESPACE} {_NAMESPACE}/pagecontent.xsd")
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
