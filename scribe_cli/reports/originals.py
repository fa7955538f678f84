"""Finding again the pages and the profile that a result was made from, so that a report can show them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from ..choices import ReadingOptions
from ..errors import InputError
from ..formats.credits import Citation, citation_of
from ..formats.images import read_image
from ..formats.paths import PathLike
from ..formats.sources import Source, pages_of
from ..page import Page, ReadingOverrides, file_name
from ..profiles.opening import profile_for
from ..profiles.profile import Profile
from ..reading.pages import read_page
from ..reading.specimens import PicturedPage
from ..results import Description, Origin, Provenance, SurveyedPage


def origin_in(provenance: Provenance, path: str, page: int) -> Origin:
    """Where the page of a verdict came from."""
    return Origin(
        path=path,
        page=page,
        image=provenance.image,
        layout=provenance.layout,
        pixels_sha256=provenance.pixels_sha256,
        only=provenance.only,
        text=provenance.text,
        passage=provenance.passage,
        overrides=provenance.known,
        credit=provenance.credit,
    )


def origin_of_surveyed(page: SurveyedPage) -> Origin:
    return Origin(
        page.path,
        page.page,
        page.image,
        page.layout,
        page.pixels_sha256,
        page.only,
        passage=page.passage,
        credit=page.credit,
    )


@dataclass(frozen=True, eq=False)
class PageFound:
    source: Source
    page: Page

    @cached_property
    def photograph(self) -> np.ndarray:
        """Rows x columns x RGB."""
        return read_image(self.source.file, self.source.page, "RGB")

    @cached_property
    def citation(self) -> Citation:
        return citation_of(self.source, self.page.name)

    @cached_property
    def pictured(self) -> PicturedPage:
        return PicturedPage.of(self.page, self.citation, self.photograph)


@dataclass(eq=False)
class Originals:
    """`hands` is where the user says that the profile is now, and `of` and `letters` what they want shown of it.

    `warnings` gathers what could not be found, and why.
    """

    hands: PathLike | None = None
    of: tuple[str, ...] = ()
    letters: Sequence[str] | None = None
    warnings: list[str] = field(default_factory=list)

    def page(
        self, sought: Origin, reading: ReadingOptions, label: str | None, transcribed: bool = True
    ) -> PageFound | None:
        """The page where it was, or else where its path now leads, if its pixels are the same."""
        name = file_name(sought.path)
        file = next((place for place in (sought.image, sought.path) if place and os.path.isfile(place)), None)
        if file is None:
            self.warnings.append(f"The image {name} has moved or is missing, so its pictures are left out.")
            return None
        # A layout that was given leads to its image, and to the deletions in its crop folder.
        if sought.layout and os.path.isfile(sought.layout):
            file = sought.layout
        whole_file = Source(sought.path, Path(file), only=sought.only, text=sought.text, passage=sought.passage)
        # A bundle holds one page of a longer file as an image by itself. The hash below shows whether it is the same.
        is_alone = sought.page > 1 and sought.pixels_sha256 and len(list(islice(pages_of(whole_file), 2))) == 1
        source = replace(
            next(pages_of(whole_file, "" if is_alone else str(sought.page))), label=label, credit=sought.credit
        )
        try:
            page = read_page(replace(source, overrides=sought.overrides or ReadingOverrides()), reading, transcribed)
        except InputError:
            page = None
        if page is None or sought.pixels_sha256 not in (None, page.pixels_sha256):
            self.warnings.append(
                f"The image {name} has changed since this result was made, so its pictures are left out."
            )
            return None
        return PageFound(source, page)

    def profile(self, provenance: Provenance | Description) -> Profile | None:
        """The very profile that a result was made with. One that was weighed against its own page has none."""
        if not (self.hands or provenance.profile):
            return None
        try:
            profile = profile_for(self.hands or provenance.profile)
        except InputError:
            profile = None
        if profile is None or profile.sha256 != provenance.profile_sha256:
            self.warnings.append(
                "The profile has moved or changed, so the references are not shown. Give it with --hands."
            )
            return None
        return profile
