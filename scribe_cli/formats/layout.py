"""PAGE and ALTO layouts, read into one form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from lxml import etree

from ..errors import InputError
from ..limits import XML_BYTES, read_limited
from ..page import Direction, Zone

_ZONES: list[tuple[str, Zone | None]] = [
    (r"graphic|decoration|illustration|music|stamp|seal|artefact|drop.?capital", None),
    (r"interlinear|correction", "interlinear"),
    (r"margin|gloss|commentary|number|running|quire|signature|catch|header|footer", "margin"),
]
_LARGEST_COORDINATE = 1e7


@dataclass(frozen=True, eq=False)
class Shape:
    """A glyph, or a word with its glyphs. `outline` is rows of x, y."""

    outline: np.ndarray
    text: str | None
    glyphs: tuple["Shape", ...] = ()

    def scaled(self, factor: np.ndarray) -> "Shape":
        return Shape(self.outline * factor, self.text, tuple(glyph.scaled(factor) for glyph in self.glyphs))


@dataclass(frozen=True, eq=False)
class LayoutLine:
    outline: np.ndarray
    baseline: np.ndarray | None
    text: str | None
    zone: Zone
    block: int
    words: tuple[Shape, ...]


@dataclass(frozen=True, eq=False)
class Layout:
    file: Path
    image: str | None
    size: tuple[float, float] | None
    lines: tuple[LayoutLine, ...]
    direction: Direction | None = None

    def fitted(self, width: int, height: int) -> "Layout":
        """In the pixels of an image of this size, whatever unit and size the layout was made for."""
        factor = np.divide((width, height), self.size or (width, height))
        if abs(np.log(factor[0] / factor[1])) > 0.02:
            raise InputError(
                f"{self.file} describes a page of another shape than its {width} x {height} image. "
                "Export it again for this image, or pass --no-sidecars.",
                "layout_mismatch",
            )
        lines = tuple(
            replace(
                line,
                outline=line.outline * factor,
                baseline=None if line.baseline is None else line.baseline * factor,
                words=tuple(word.scaled(factor) for word in line.words),
            )
            for line in self.lines
        )
        return replace(self, size=(width, height), lines=lines)


def read_layout(file: Path) -> Layout | None:
    """The layout in an XML file; None if it is some other kind of XML, such as a catalogue record."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(read_limited(file, XML_BYTES).lstrip(), parser)
        reader = {"PcGts": _read_page, "alto": _read_alto}.get(etree.QName(root).localname)
        return reader(file, root) if reader else None
    except (etree.LxmlError, ValueError) as error:
        raise InputError(f"{file} is not valid PAGE or ALTO: {error}", "bad_layout") from error


def _numbers(text: str) -> np.ndarray:
    numbers = np.array(text.replace(",", " ").split(), dtype=float)
    if not (np.abs(numbers) < _LARGEST_COORDINATE).all():
        raise ValueError("a coordinate is out of range")
    return numbers


def _points(text: str | None, least: int) -> np.ndarray | None:
    numbers = _numbers(text or "")
    return numbers.reshape(-1, 2) if len(numbers) >= 2 * least else None


def _size(width: str | None, height: str | None) -> tuple[float, float] | None:
    size = _numbers(f"{width or 0} {height or 0}")
    return (size[0], size[1]) if len(size) == 2 and size.min() >= 1 else None


def _zone(tags: str) -> Zone | None:
    return next((zone for pattern, zone in _ZONES if re.search(pattern, tags, re.IGNORECASE)), "main")


def _page_element(file: Path, root: etree._Element) -> etree._Element:
    pages = root.findall(".//{*}Page")
    if len(pages) != 1:
        raise InputError(f"{file} describes {len(pages)} pages. Export one file for each image.", "bad_layout")
    return pages[0]


def _page_points(element: etree._Element, child: str, least: int) -> np.ndarray | None:
    found = element.find("{*}" + child)
    return None if found is None else _points(found.get("points"), least)


def _page_text(element: etree._Element) -> str | None:
    readings = sorted(element.findall("{*}TextEquiv"), key=lambda reading: int(reading.get("index", 0)))
    return (readings[0].findtext("{*}Unicode") or None) if readings else None


def _page_shapes(parent: etree._Element, name: str) -> Iterator[Shape]:
    for element in parent.findall("{*}" + name):
        if (outline := _page_points(element, "Coords", 2)) is not None:
            yield Shape(outline, _page_text(element), tuple(_page_shapes(element, "Glyph")))


def _page_tags(element: etree._Element) -> str:
    return " ".join([element.get("type", ""), *re.findall(r"type:\s*([^;}]*)", element.get("custom", ""))])


def _read_page(file: Path, root: etree._Element) -> Layout:
    page = _page_element(file, root)
    order = {ref.get("regionRef"): int(ref.get("index", 0)) for ref in page.iter("{*}RegionRefIndexed")}
    regions = sorted(page.iter("{*}TextRegion"), key=lambda region: order.get(region.get("id"), np.inf))
    lines = []
    for block, region in enumerate(regions, 1):
        for line in region.findall("{*}TextLine"):
            baseline = _page_points(line, "Baseline", 2)
            outline = _page_points(line, "Coords", 2)
            outline = baseline if outline is None else outline
            zone = _zone(f"{_page_tags(region)} {_page_tags(line)}")
            if outline is not None and zone:
                words = tuple(_page_shapes(line, "Word"))
                text = _page_text(line) or " ".join(word.text for word in words if word.text) or None
                lines.append(LayoutLine(outline, baseline, text, zone, block, words))
    direction: Direction | None = None
    if page.get("readingDirection") == "top-to-bottom":
        direction = "ttb-lr" if page.get("textLineOrder") == "left-to-right" else "ttb-rl"
    elif page.get("readingDirection"):
        direction = "rtl" if page.get("readingDirection") == "right-to-left" else "ltr"
    size = _size(page.get("imageWidth"), page.get("imageHeight"))
    return Layout(file, page.get("imageFilename"), size, tuple(lines), direction)


def _alto_outline(element: etree._Element) -> np.ndarray | None:
    polygon = element.find("{*}Shape/{*}Polygon")
    if polygon is not None and (points := _points(polygon.get("POINTS"), 3)) is not None:
        return points
    box = _numbers(" ".join(element.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")))
    return box[:2] + box[2:] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) if len(box) == 4 else None


def _alto_shapes(parent: etree._Element, name: str) -> Iterator[Shape]:
    for element in parent.findall("{*}" + name):
        if (outline := _alto_outline(element)) is not None:
            yield Shape(outline, element.get("CONTENT"), tuple(_alto_shapes(element, "Glyph")))


def _read_alto(file: Path, root: etree._Element) -> Layout:
    page = _page_element(file, root)
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("{*}Tags/*")}
    lines = []
    for block, region in enumerate(page.iter("{*}TextBlock"), 1):
        for line in region.findall("{*}TextLine"):
            references = f"{region.get('TAGREFS', '')} {line.get('TAGREFS', '')}".split()
            zone = _zone(" ".join(labels.get(reference, "") for reference in references))
            baseline = _points(line.get("BASELINE"), 2)
            outline = _alto_outline(line)
            outline = baseline if outline is None else outline
            if outline is not None and zone:
                text = " ".join(word.get("CONTENT", "") for word in line.findall("{*}String")).strip()
                words = tuple(_alto_shapes(line, "String"))
                lines.append(LayoutLine(outline, baseline, text or None, zone, block, words))
    size = _size(page.get("WIDTH"), page.get("HEIGHT"))
    if size is None and (root.findtext(".//{*}MeasurementUnit") or "pixel").strip() != "pixel":
        raise InputError(f"{file} is not in pixels and gives no page size to scale it by.", "bad_layout")
    return Layout(file, root.findtext(".//{*}fileName"), size, tuple(lines))
