"""What a bundle holds: `bundle.json`, and the names of its other files."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..choices import ReadingOptions, Sentences, Setting, Vote

FORMAT = 1

CONTENTS = "bundle.json"
CHECKSUMS = "SHA256SUMS"
RESULT = "result.json"
PROFILE = "hands.scribe"
README = "README.txt"
CREDITS = "CREDITS.txt"

FILE_NAME = r"(?!(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z))\w[\w.-]{0,120}"
"""On no system does it hold a folder, hide itself or name a device."""
MEMBER = re.compile(
    "|".join([*map(re.escape, (CONTENTS, RESULT, PROFILE, README, CREDITS)), rf"pages/\d{{1,6}}/(given/)?{FILE_NAME}"])
)
"""No file of any other name is ever unpacked."""

FileName = Annotated[str, Meta(pattern=rf"\A{FILE_NAME}\Z")]
Command = Literal["verify", "identify", "compare", "survey", "describe"]


class BundledPage(Struct, kw_only=True):
    """A page, in the folder `page_folder` under the name `image`, with its sidecars beside it.

    It was page `page` of the file `name`, whose bytes had the hash `sha256`. A file of several pages is bundled as a
    PNG of that one. `layout` is the PAGE or ALTO file in `given/`, where the user named one in place of the image.
    The last five fields are from the page's row in a list.
    """

    name: str
    page: Annotated[int, Meta(ge=1)]
    sha256: str
    image: FileName
    layout: FileName | None = None
    label: str | None = None
    credit: str | None = None
    only: str | None = None
    text: str | None = None
    passage: str | None = None


class Options(Struct, kw_only=True):
    """The question, as data. The command line that a result records is only ever shown, and never run."""

    command: Command
    writing: ReadingOptions = ReadingOptions()
    setting: Setting = "unknown"
    claim: str | None = None
    vote: Vote | None = None
    sentences: Sentences = "lines"
    together: bool = False
    against_rest: bool = False
    of: list[str] = []

    @property
    def needs_a_profile(self) -> bool:
        return self.command in ("verify", "identify", "describe") and not self.against_rest


class Contents(Struct, kw_only=True):
    """`bundle.json`. `version` is that of the scribe which made the bundle."""

    format: int
    version: str
    options: Options
    pages: list[BundledPage]
    has_images: bool


def page_folder(number: int) -> str:
    """That of the page in this place in `pages`, counted from 1."""
    return f"pages/{number}"
