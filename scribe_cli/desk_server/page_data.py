"""An open page as the browser is told of it."""

from collections import Counter
from weakref import WeakKeyDictionary

from ..correcting.edits import page_turn
from ..correcting.open_page import OpenPage
from ..formats.layout import LayoutLine, stated_direction
from ..formats.page_xml_writer import is_numbered_region
from ..page import Box, Zone
from ..results import Record
from ..segmentation.given_glyphs import glyph_box

_words_of_line: WeakKeyDictionary[LayoutLine, list[Record]] = WeakKeyDictionary()
"""An edit leaves most lines as they were, and must be answered at once."""


def _words(line: LayoutLine) -> list[Record]:
    if line not in _words_of_line:
        of_line = [name for name in line.passages if not is_numbered_region(name)]
        _words_of_line[line] = [
            {
                "passages": [*of_line, *word.passages],
                "glyphs": [{"box": glyph_box(glyph), "letter": glyph.text or ""} for glyph in word.glyphs],
            }
            for word in line.words
        ]
    return _words_of_line[line]


def _is_still_unread(box: Box, lines: list[Record]) -> bool:
    left, top, right, foot = box
    boxes = (glyph["box"] for line in lines for word in line["words"] for glyph in word["glyphs"])
    return not any(left < (x1 + x2) / 2 < right and top < (y1 + y2) / 2 < foot for x1, y1, x2, y2 in boxes)


def page_data(page: OpenPage) -> Record:
    layout, reading, numbers = page.layout, page.reading, Counter[Zone]()
    assert layout.crop_record
    lines: list[Record] = []
    for line in layout.lines:
        numbers[line.zone] += 1
        lines.append({"zone": line.zone, "number": numbers[line.zone], "turn": line.turn, "words": _words(line)})
    return {
        "version": page.version,
        "turn": page_turn(layout),
        "direction": stated_direction(layout.lines) or "ltr",
        "letterHeight": layout.crop_record.letter_height,
        "lines": lines,
        "regions": [name for name in layout.empty_passages if not is_numbered_region(name)],
        "unread": [box for box in reading.unread if not page.is_corrected or _is_still_unread(box, lines)],
        "warnings": [*([reading.problem] if reading.problem and not lines else []), *reading.warnings],
        "corrected": page.is_corrected,
        "canUndo": page.can_undo,
        "canRedo": page.can_redo,
        "remark": page.remark,
    }
