"""RIGHTS.md: which manuscript a folder holds, and the terms on which the library gives it.

The last line has a checksum of the others. By it a later run can tell its own file, which it may bring up to date,
from one that the user has changed.
"""

import hashlib
import os
import re
from html.parser import HTMLParser
from pathlib import Path

from ...errors import UsageError
from ...limits import read_limited
from ..files import write_text
from .presentation import Canvas, Manifest, Terms
from .values import one_line
from .web import JSON_BYTES

_NAME = "RIGHTS.md"
_MANIFEST_PREFIX = "manifest: "
_SEAL_WORDS = "Written by scribe download, with the checksum"
# This many hexadecimal digits of SHA-256 are kept. They need only show a change, and do not guard against forgery.
_CHECKSUM_DIGITS = 12
# What starts a link, an image, code or emphasis. An underscore within a word, as in an address, starts nothing.
_MARKDOWN = re.compile(r"[\\`*\[\]]|~(?=~)|(?<![^\W_])_|_(?![^\W_])")


class _WordsOfHtml(HTMLParser):
    """A parser that keeps the `words` of some HTML, and where each link leads, since that is often the licence."""

    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self._link: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._link = dict(attrs).get("href")
        elif tag in ("br", "p", "img"):
            self.words.append(f" {dict(attrs).get('alt') or ''} ")

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and (self._link or "").startswith(("http://", "https://", "mailto:")):
            self.words.append(f" ({self._link})")

    def handle_data(self, data: str) -> None:
        self.words.append(data)


def _as_markdown(text: str) -> str:
    """A library's text as one line that a Markdown viewer shows as it is, and does not obey."""
    if text.startswith("<") and text.endswith(">"):  # This marks HTML (Presentation 3.0, section 4.5).
        parser = _WordsOfHtml()
        # The parser gives up on a malformed `<![`, which IIIF does not allow in any case.
        parser.feed(text.replace("<![", "&lt;!["))
        parser.close()
        text = "".join(parser.words)
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text)).replace("<", "&lt;")


def _term_lines(terms: Terms, prefix: str = "") -> list[str]:
    return [f"{prefix}{key}: {_as_markdown(text)}" for key, text in terms.items()]


def _section(canvas: Canvas) -> list[str]:
    """The terms that a page or its images have of their own, under a heading."""
    lines = _term_lines(canvas.terms)
    for index, picture in enumerate(canvas.pictures, 1):
        lines += _term_lines(picture.terms, f"image {index}, ")
    label = f" ({_as_markdown(canvas.label)})" if canvas.label else ""
    return ["", f"## Page {canvas.number}{label}", "", *lines] if lines else []


def _meaningful(text: str) -> list[str]:
    """Lines without what an editor may change unasked: line ends, and spaces around them."""
    return [line.strip() for line in text.splitlines() if line.strip()]


def _seal(lines: list[str]) -> str:
    """The file's last line, which holds the checksum of these lines."""
    checksum = hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:_CHECKSUM_DIGITS]
    return f"{_SEAL_WORDS} {checksum}."


class RightsFile:
    """A folder's RIGHTS.md as it is, and as it should be for a manifest. Nothing is written before `save`."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._file = folder / _NAME
        self._first_line = f"{_MANIFEST_PREFIX}{manifest.url}".strip()
        self._sections = [line for canvas in manifest.canvases for line in _section(canvas)]
        self._text = "\n".join([self._first_line, *_term_lines(manifest.terms), *self._sections])
        self._lines = _meaningful(self._text)
        # Release 1.1 wrote the manuscript's terms as they came, with none of a page's and no checksum.
        unescaped = "\n".join([self._first_line, *(f"{key}: {text}" for key, text in manifest.terms.items())])
        self._lines_of_release_1_1 = _meaningful(unescaped.encode(errors="replace").decode())
        self._lines_on_disk: list[str] | None = None
        if os.path.lexists(self._file):
            content = read_limited(self._file, JSON_BYTES) if self._file.is_file() else b""
            self._lines_on_disk = _meaningful(content.decode("utf-8-sig", errors="replace"))

    @property
    def marks_the_folder(self) -> bool:
        """Whether an earlier run downloaded this manuscript here. The user's notes may come before the mark."""
        return self._first_line in (self._lines_on_disk or ())

    def check(self, force: bool) -> None:
        """Raise UsageError if saving would mix two manuscripts or, without `force`, lose the user's words."""
        if self._lines_on_disk is None:
            return
        first_on_disk = next(iter(self._lines_on_disk), "")
        if first_on_disk.startswith(_MANIFEST_PREFIX) and first_on_disk != self._first_line:
            raise UsageError(
                f"{self._file.parent} holds another manuscript, as {self._file} says. Choose another folder."
            )
        if force:
            return
        if not self.marks_the_folder:
            raise UsageError(
                f"{self._file} is there already, and scribe did not write it. "
                "Choose another folder, or add --force to replace it."
            )
        if not self._is_up_to_date() and not self._is_untouched():
            raise UsageError(
                f"{self._file} has been changed, and the library's terms now need adding to it. Move your notes to "
                "another file and run this again, or add --force to replace it and fetch the pages anew."
            )

    def save(self, force: bool) -> None:
        """Write the file, unless it has these terms already and `force` is not given."""
        if force or not self._is_up_to_date():
            write_text(self._file, f"{self._text}\n\n{_seal(self._lines)}\n")

    def _is_up_to_date(self) -> bool:
        """Whether the file was written from these terms, whatever the user has done to it since."""
        on_disk = set(self._lines_on_disk or ())
        if any(line.startswith(_SEAL_WORDS) for line in on_disk):
            return _seal(self._lines) in on_disk
        written_by_release_1_1 = not self._sections and on_disk.issuperset(self._lines_of_release_1_1)
        return written_by_release_1_1 or on_disk.issuperset(self._lines)

    def _is_untouched(self) -> bool:
        """Whether the file holds only what scribe wrote, so that replacing it loses nothing of the user's."""
        *lines, last = self._lines_on_disk or [""]
        return last == _seal(lines) or {*lines, last}.issubset(self._lines_of_release_1_1)
