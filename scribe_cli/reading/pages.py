"""Read one page: the steps from a `Source` to a `Page`.

A page comes either from its image (`from_image`) or from a folder that `crop` wrote (`from_crops`). Both ways end
in `_chosen_part`, which keeps the writing that the user asked about.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..choices import ReadingOptions
from ..descriptors.fingerprint import fingerprint
from ..descriptors.measures import intersection_over_union
from ..errors import InputError
from ..formats.crops import CroppedPage
from ..formats.sources import Source, with_its_image
from ..page import Box, Page
from . import from_crops, from_image, selection
from .finding import listed_passage

# Two boxes are one character's if their intersection is at least this share of their union. An exact match cannot be
# asked for, because a page that is cut again may give a character a slightly different box.
_SAME_CHARACTER_OVERLAP = 0.5
# This warning names neither the page nor the passage, so that a long list needs to give it only once.
_PASSAGE_IGNORED = "The list's passage column was ignored, because no layout of the page has a region of that name."


class PageVersions(NamedTuple):
    """One page before and after its transcription was applied. If none was, the two are the same object.

    Attributes:
        as_cut: The page as it was cut, by its ink or its layout.
        labelled: The page with letters from its transcription, which may also have merged or split characters.
    """

    as_cut: Page
    labelled: Page


def read_page(source: Source, reading: ReadingOptions, transcribed: bool = True) -> Page:
    """The chosen writing of one page, labelled by its transcription unless `transcribed` is false."""
    return read_both(source, reading, transcribed).labelled


def read_both(source: Source, reading: ReadingOptions, transcribed: bool = True) -> PageVersions:
    """The chosen writing of one page, both as it was cut and as its transcription labels it.

    Raises InputError if the page cannot be read, or if the chosen part holds no writing.
    """
    if source.problem:
        raise source.problem.as_error()

    warnings = []
    if passage := listed_passage(source, reading):
        reading = replace(reading, passage=passage)
    elif source.passage:
        warnings.append(_PASSAGE_IGNORED)

    if source.cropped and source.from_crops:
        versions = _read_from_crop_folder(source, source.cropped, reading)
        if reading.sidecars:
            warnings += from_crops.warnings_of_later_corrections(source, source.cropped)
    else:
        versions = _read_from_image(source, reading, transcribed)
    return _with_warnings(versions, warnings)


def _read_from_image(source: Source, reading: ReadingOptions, transcribed: bool) -> PageVersions:
    """Decode the image, cut it into characters, label them, and keep the chosen part."""
    grey = from_image.decode(source)
    transcription = from_image.transcription_of(source, reading) if transcribed else None
    as_cut = from_image.cut_page(grey, source, reading, transcription)
    labelled = from_image.label_page(as_cut, source, transcription, transcribed)

    chosen = _chosen_part(as_cut, source, reading)
    if labelled is as_cut:
        return PageVersions(as_cut=chosen, labelled=chosen)
    return PageVersions(as_cut=chosen, labelled=_chosen_part(labelled, source, reading))


def _read_from_crop_folder(source: Source, cropped: CroppedPage, reading: ReadingOptions) -> PageVersions:
    """Read the crops as they stand or, where they do not hold what is asked for, cut their image again."""
    if selection.chooses_other_writing(reading):
        return _cut_again(source, reading)
    if cropped.xml_is_newer():
        return _cut_again(source, from_crops.options_for_corrected_xml(cropped, reading))

    page = replace(cropped.read(), label=source.label, settled=True)
    # The crops that the user deleted were not read, so there is nothing more to take out for them.
    page = _chosen_part(page, replace(source, cropped=None), reading)
    return PageVersions(as_cut=page, labelled=page)


def _cut_again(source: Source, reading: ReadingOptions) -> PageVersions:
    """Read a page of a crop folder from its image. Its row's passage, if it has one, is in `reading` already."""
    return read_both(replace(with_its_image(source), from_crops=False, passage=None), reading)


def _chosen_part(page: Page, source: Source, reading: ReadingOptions) -> Page:
    """The page without the characters that the user deleted, and without what `only` or `--select` leave out."""
    # The fingerprint is taken first, so that a copy of the page is known whichever part of it is chosen.
    page = replace(page, fingerprint=fingerprint(page))
    if source.cropped:
        page = without_boxes(page, source.cropped.dropped())
    characters_read = len(page.characters)
    if source.only:
        page = selection.only(page, source.only)
    if reading.select:
        page = selection.select(page, reading.select)
    if page.coverage and len(page.characters) < characters_read:
        # Writing that was missed elsewhere on the page has no bearing on a question about these lines.
        page = replace(page, coverage=replace(page.coverage, read=1.0, unread=()))
    return page


def _with_warnings(versions: PageVersions, warnings: list[str]) -> PageVersions:
    """Both versions with these warnings added. If they were the same object, they still are."""
    if not warnings:
        return versions
    warned = {page: replace(page, warnings=(*page.warnings, *warnings)) for page in versions}
    return PageVersions(as_cut=warned[versions.as_cut], labelled=warned[versions.labelled])


def without_boxes(page: Page, boxes: Iterable[Box]) -> Page:
    """The page without the character that lies in each of these boxes. A box that holds none is passed over."""
    character_boxes = np.array([character.box for character in page.characters])
    dropped = set()
    for box in boxes:
        overlap = intersection_over_union(box, character_boxes)
        if overlap.max() >= _SAME_CHARACTER_OVERLAP:
            dropped.add(page.characters[overlap.argmax()])
    if len(dropped) == len(page.characters):
        raise InputError(
            "All the crops of this page were deleted, and stay so. To have them back, crop its image with --force.",
            "no_writing",
        )
    return selection.keep(page, lambda _, __, character: character not in dropped) if dropped else page


def named_cautions(page: Page) -> list[str]:
    """A page's warnings with its name before each, for a result that is about many pages."""
    return [f"{page.name}: {caution}" for caution in page.cautions()]
