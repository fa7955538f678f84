"""A page that is being corrected. Every change is on the disk before it counts as made."""

import os
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..formats import sidecars
from ..formats.checksums import HTML_COMMENT, checksum, text_is_unchanged, with_closing_line
from ..formats.crop_record import MOST_CUTTINGS
from ..formats.files import file_version, sole_writer, unwritable, write_bytes
from ..formats.layout import Layout
from ..formats.page_xml_writer import page_xml
from ..formats.sources import Source
from ..limits import XML_BYTES, read_limited
from ..reading.from_image import decode
from .drafts import Reading, draft_of, read_draft
from .drawn import with_drawn_writing, with_line_inverted
from .edits import Cut, Edit, Invert, Turn, edited, page_turn

_MOST_UNDONE = 200


class ChangedElsewhere(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This page was changed in another tab or program, so your last change was not made. "
            "The page now shows what is saved.",
            "changed_elsewhere",
        )


class _State(NamedTuple):
    """`saved` is the content of the sidecar, or None where there is none."""

    layout: Layout
    reading: Reading
    saved: bytes | None


def corrections_path(source: Source) -> Path:
    """The page's sidecar of corrections, or where it would be."""
    page = f".p{source.page}" if source.pages > 1 else ""
    existing = sidecars.corrections_file(source.file, source.page, source.pages)
    return existing or source.file.with_name(f"{source.file.stem}{page}{sidecars.CORRECTIONS}")


def _saved(source: Source) -> bytes | None:
    file = corrections_path(source)
    return read_limited(file, XML_BYTES) if file.is_file() else None


def _other_files(source: Source) -> list[object]:
    """Something that changes whenever the image, its layout or its transcription does."""
    return [file_version(file) for file in source.files() if not sidecars.holds_corrections(file)]


def _keep_a_copy(file: Path, content: bytes) -> Path:
    """Corrections that were made elsewhere may hold more than scribe reads, such as comments."""
    for number in count(1):
        copy = file.with_name(f"{file.name}.{number}.bak")
        if not os.path.lexists(copy):
            write_bytes(copy, content)
        if not copy.is_symlink() and copy.is_file() and copy.read_bytes() == content:
            break
    return copy


@dataclass(eq=False)
class OpenPage:
    """`remark` is what there is to say of the last change."""

    source: Source
    remark: str | None = None
    _done: list[_State] = field(default_factory=list)
    _undone: list[_State] = field(default_factory=list)
    _files: list[object] = field(default_factory=list)

    def refresh(self) -> None:
        """Take up the page's files, if they are not as they were left. What was done before can then not be undone."""
        saved, files = _saved(self.source), _other_files(self.source)
        if not self._done or (saved, files) != (self._done[-1].saved, self._files):
            draft = draft_of(self.source)
            page_xml(draft.layout)  # The writer keeps its lines, so that even the first change is saved at once.
            self._done, self._undone, self._files = [_State(draft.layout, draft.reading, saved)], [], files

    @property
    def layout(self) -> Layout:
        return self._done[-1].layout

    @property
    def reading(self) -> Reading:
        return self._done[-1].reading

    @property
    def version(self) -> str:
        """A change is made only to the version that its maker saw."""
        return checksum((self._done[-1].saved or b"") + repr(self._files).encode())

    @property
    def is_corrected(self) -> bool:
        return self._done[-1].saved is not None

    @property
    def can_undo(self) -> bool:
        return len(self._done) > 1

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def _begin(self, version: str) -> None:
        self.remark = None
        self.refresh()
        if version != self.version:
            raise ChangedElsewhere

    def _save(self, state: _State) -> None:
        """Replace the sidecar, whole or not at all, unless another program has just done so."""
        file, before = corrections_path(self.source), self._done[-1].saved
        with sole_writer(file, wait=True):
            if _saved(self.source) != before:
                raise ChangedElsewhere
            if before is not None and not text_is_unchanged(before.decode(errors="replace"), HTML_COMMENT):
                self.remark = f"The corrections that were there before are kept as {_keep_a_copy(file, before).name}."
            if state.saved is not None:
                write_bytes(file, state.saved)
                return
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                raise unwritable(file, error) from error

    def apply(self, edit: Edit, version: str) -> None:
        self._begin(version)
        reading = self.reading
        if isinstance(edit, Turn):
            draft = read_draft(self.source, (page_turn(self.layout) + edit.by) % 360, self.layout)
            layout, reading = draft.layout, draft.reading
        elif isinstance(edit, Cut):
            layout = with_drawn_writing(self.layout, decode(self.source), np.rint(edit.outline).astype(np.int32))
        elif isinstance(edit, Invert):
            layout = with_line_inverted(self.layout, decode(self.source), edit.glyph)
        else:
            layout = edited(self.layout, edit)
        if layout.crop_record and len(layout.crop_record.cuttings) > MOST_CUTTINGS:
            raise InputError(f"A page can have at most {MOST_CUTTINGS} pieces cut singly.", "too_large")
        state = _State(layout, reading, with_closing_line(page_xml(layout).decode(), HTML_COMMENT).encode())
        self._save(state)
        self._done, self._undone = [*self._done[-_MOST_UNDONE:], state], []

    def undo(self, version: str) -> None:
        self._begin(version)
        if self.can_undo:
            self._save(self._done[-2])
            self._undone.append(self._done.pop())

    def redo(self, version: str) -> None:
        self._begin(version)
        if self.can_redo:
            self._save(self._undone[-1])
            self._done.append(self._undone.pop())
