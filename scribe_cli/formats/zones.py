"""Which zone a line belongs to, from the names that a layout gives it and its regions.

The names are SegmOnto's (`MarginTextZone:commentary`), PAGE's (`catch-word`), and whatever users of
Transkribus and eScriptorium type. They are matched as whole words, so `paleographic` is no graphic.
"""

import re
from collections.abc import Iterable

from ..page import Zone

_NOT_HANDWRITING = (
    "graphic|decoration|illustration|image|line drawing|miniature|music|stamp|seal|art[ei]fact|noise|drop ?capital"
    "|printed"
)
_INTERLINEAR = r"interlinear\w*|correction"
_MARGIN = (
    r"margin\w*|gloss(?:e|ae?)?|commentary|annotation|(?:page)?number(?:ing)?|foliation|running ?(?:title|head|header)"
    "|quire(?:mark)?|signature(?:mark)?|catch(?:word)?|header|footer"
)
# The first that matches any of a line's names decides.
_ZONES: dict[Zone | None, str] = {None: _NOT_HANDWRITING, "interlinear": _INTERLINEAR, "margin": _MARGIN}


def _words(name: str) -> str:
    """`MarginTextZone:note#2` as `margin text zone note`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))


def zone_of(names: Iterable[str]) -> Zone | None:
    """The zone that the names of a line and its regions put it in.

    It is None for a line that is not handwriting: a picture, a stamp, a decorated initial, music or print.
    """
    # `MainZone:commentary` is a commentary that is the main text.
    telling = [words for words in map(_words, names) if not re.match(r"main\b", words)]
    for zone, pattern in _ZONES.items():
        if any(re.search(rf"\b(?:{pattern})(?:e?s|zone|line|region)?\b", words) for words in telling):
            return zone
    return "main"
