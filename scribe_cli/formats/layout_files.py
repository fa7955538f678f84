"""Open an XML file, tell what it is, and read it if it is a layout."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from lxml import etree

from ..errors import InputError
from ..limits import XML_BYTES, read_limited
from ..page import LeftOut
from .alto_xml import read_alto
from .layout import Layout, LayoutLine
from .page_xml import read_page_xml

_READERS = {"PcGts": read_page_xml, "alto": read_alto}
_SAFELY = {"resolve_entities": False, "no_network": True}
_OPENING_BYTES = 65_536  # the root element begins within these, even after a long licence or DTD


def root_name(file: Path) -> str | None:
    """The name of the outermost element, without reading the rest. None if the file does not open as XML."""
    parser = etree.XMLPullParser(["start"], recover=True, **_SAFELY)
    try:
        with file.open("rb") as stream:
            parser.feed(stream.read(_OPENING_BYTES).lstrip())
        return next((element.tag.rpartition("}")[2] for _, element in parser.read_events()), None)
    except (OSError, etree.LxmlError):
        return None


def is_other_xml(file: Path) -> bool:
    """Whether this is XML of another kind, such as TEI or METS. A broken file is not: reading it says why."""
    return root_name(file) not in (None, *_READERS)


def is_tei(file: Path) -> bool:
    return root_name(file) in ("TEI", "TEI.2", "teiCorpus")


def _listed_once(layout: Layout) -> Layout:
    first: dict[tuple[bytes, bytes | None], LayoutLine] = {}
    for line in layout.lines:
        first.setdefault((line.outline.tobytes(), None if line.baseline is None else line.baseline.tobytes()), line)
    repeated = Counter({LeftOut.REPEATED: len(layout.lines) - len(first)})
    return replace(layout, lines=tuple(first.values()), left_out=dict(Counter(layout.left_out) + repeated))


def read_layout(file: Path) -> Layout:
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, **_SAFELY)
    try:
        root = etree.fromstring(read_limited(file, XML_BYTES).lstrip(), parser)
        reader = _READERS.get(etree.QName(root).localname)
        if reader is None:
            raise InputError(f"{file} is neither PAGE nor ALTO.", "bad_layout")
        pages = root.findall(".//{*}Page")
        if len(pages) != 1:
            raise InputError(f"{file} describes {len(pages)} pages. Export one file for each image.", "bad_layout")
        return _listed_once(reader(file, root, pages[0]))
    except (etree.LxmlError, ValueError) as error:
        raise InputError(f"{file} is not valid PAGE or ALTO: {error}", "bad_layout") from error
