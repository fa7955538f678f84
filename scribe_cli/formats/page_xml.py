"""Write a segmented page as PAGE XML 2019, down to its glyphs."""

import re
from datetime import UTC, datetime
from itertools import groupby

from lxml import etree
from lxml.builder import ElementMaker

from .. import __version__
from ..page import Box, Line, Page, union

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ORDERS = {
    "rtl": ("right-to-left", "top-to-bottom"),
    "ltr": ("left-to-right", "top-to-bottom"),
    "ttb-lr": ("top-to-bottom", "left-to-right"),
    "ttb-rl": ("top-to-bottom", "right-to-left"),
}
E = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})


def _coords(box: Box) -> etree._Element:
    x1, y1, x2, y2 = box
    return E.Coords(points=f"{x1},{y1} {x2},{y1} {x2},{y2} {x1},{y2}")


def _text(text: str | None) -> list[etree._Element]:
    return [E.TextEquiv(E.Unicode(_NOT_XML.sub("", text)))] if text else []


def _line(line: Line, page: Page) -> etree._Element:
    element = E.TextLine(_coords(line.box), id=f"l{line.number}")
    if line.spine is not None and not page.direction.startswith("ttb"):
        left, _, right, _ = line.box
        base = (line.spine + (0, 0.35 * page.body)).clip((left, 0), (right, page.size[1])).round().astype(int)
        element.append(E.Baseline(points=" ".join(f"{x},{y}" for x, y in [*base[:-1:2], base[-1]])))
    for word in line.words:
        name = f"l{line.number}w{word.number}"
        glyphs = [E.Glyph(_coords(c.box), *_text(c.letter), id=f"{name}c{c.number}") for c in word.characters]
        element.append(E.Word(_coords(word.box), *glyphs, *_text(word.text), id=name))
    element.extend(_text(line.text))
    return element


def page_xml(page: Page, image: str) -> bytes:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    reading, order = _ORDERS[page.direction]
    body = E.Page(
        imageFilename=_NOT_XML.sub("", image),
        imageWidth=str(page.size[0]),
        imageHeight=str(page.size[1]),
        readingDirection=reading,
        textLineOrder=order,
    )
    for number, (_, block) in enumerate(groupby(page.lines, key=lambda line: line.block), 1):
        lines = list(block)
        outline = _coords(union(line.box for line in lines))
        body.append(E.TextRegion(outline, *(_line(line, page) for line in lines), id=f"r{number}"))
    metadata = E.Metadata(E.Creator(f"scribe {__version__}"), E.Created(now), E.LastChange(now))
    return etree.tostring(E.PcGts(metadata, body), xml_declaration=True, encoding="UTF-8", pretty_print=True)
