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
from .xml_elements import tag_name

_READERS = {"PcGts": read_page_xml, "alto": read_alto}
# With these, XML cannot make the parser open another file or an address.
_SAFE_PARSER_OPTIONS = {"resolve_entities": False, "no_network": True}
# The root element is looked for within this many bytes, which leaves room for a long licence or DTD before it.
_OPENING_BYTES = 65_536


def _root_name(file: Path) -> str | None:
    """The name of the outermost element, without reading the rest. None if the file does not open as XML."""
    parser = etree.XMLPullParser(["start"], recover=True, **_SAFE_PARSER_OPTIONS)
    try:
        with file.open("rb") as stream:
            parser.feed(stream.read(_OPENING_BYTES).lstrip())
        return next((element.tag.rpartition("}")[2] for _, element in parser.read_events()), None)
    except (OSError, etree.LxmlError):
        return None


def is_other_xml(file: Path) -> bool:
    """Whether this is XML of another kind, such as TEI or METS. A broken file is not: reading it says why."""
    return _root_name(file) not in (None, *_READERS)


def is_tei(file: Path) -> bool:
    """Whether this is a TEI document, or a corpus of them."""
    return _root_name(file) in ("TEI", "TEI.2", "teiCorpus")


def _without_repeated_lines(layout: Layout) -> Layout:
    """The layout with only the first of any lines that have exactly the same points. The others count as left out."""
    first_lines: dict[tuple[bytes, bytes | None], LayoutLine] = {}
    for line in layout.lines:
        baseline = None if line.baseline is None else line.baseline.tobytes()
        first_lines.setdefault((line.outline.tobytes(), baseline), line)
    repeated = Counter({LeftOut.REPEATED: len(layout.lines) - len(first_lines)})
    return replace(layout, lines=tuple(first_lines.values()), left_out=dict(Counter(layout.left_out) + repeated))


def read_layout(file: Path) -> Layout:
    """The layout in a PAGE or ALTO file of one page. Raises InputError for any other file."""
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, **_SAFE_PARSER_OPTIONS)
    try:
        root = etree.fromstring(read_limited(file, XML_BYTES).lstrip(), parser)
        reader = _READERS.get(tag_name(root))
        if reader is None:
            raise InputError(f"{file} is neither PAGE nor ALTO.", "bad_layout")
        pages = root.findall(".//{*}Page")
        if len(pages) != 1:
            raise InputError(f"{file} describes {len(pages)} pages. Export one file for each image.", "bad_layout")
        return _without_repeated_lines(reader(file, root, pages[0]))
    except (etree.LxmlError, ValueError) as error:
        raise InputError(f"{file} is not valid PAGE or ALTO: {error}", "bad_layout") from error
