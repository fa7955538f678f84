"""From a saved result to the files of its bundle."""

import json
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET
from PIL import Image

from .. import __version__
from ..choices import Setting
from ..errors import InputError, UsageError
from ..formats import sidecars
from ..formats.credits import Citation, citation_of
from ..formats.crops import safe_name
from ..formats.files import file_sha256
from ..formats.images import read_image
from ..formats.paths import PathLike
from ..formats.sources import Source, with_its_image
from ..profiles.contents import GALLERY, INK, PLATES
from ..profiles.kept_pages import kept_pages
from ..profiles.profile import Profile
from ..reports.accounts import is_against_rest
from ..reports.originals import Originals, origin_in, origin_of_surveyed
from ..reports.publishing import for_print
from ..results import Comparison, Description, Identification, Origin, Result, Survey, Verification, present, record
from . import readme
from .contents import CONTENTS, CREDITS, FORMAT, PROFILE, README, RESULT, BundledPage, Contents, Options, page_folder

_LONGEST_STEM = 40
"""In characters. With its ending it then fits any file system, in any script."""


class _Question(NamedTuple):
    """What some results answer. Each of the `pages` has its label."""

    options: Options
    pages: list[tuple[Origin, str | None]]


def _stated_setting(command: list[str]) -> Setting:
    return "same" if "--same-manuscript" in command else "other" if "--other-manuscript" in command else "unknown"


def _of_attributions(results: Sequence[Verification | Identification]) -> _Question:
    first, provenances = results[0], [result.provenance for result in results]
    if any(each is UNSET or each.command[1:2] == ["vote"] for each in provenances):
        raise UsageError("A result of scribe vote cannot be bundled. Give the page itself to scribe verify.")
    provenance = present(first.provenance)
    if any(present(each).job != provenance.job for each in provenances):
        raise UsageError("These results answer different questions. Bundle each run by itself.")
    options = Options(
        command="verify" if isinstance(first, Verification) else "identify",
        writing=provenance.writing,
        setting=_stated_setting(provenance.command),
        claim=first.claim if isinstance(first, Verification) else None,
        vote=first.vote or None,
        sentences=provenance.sentences,
        together=any(result.together is not UNSET for result in results),
        against_rest=isinstance(first, Verification) and is_against_rest(first),
    )
    of_pages = (result for result in results if result.together is UNSET)
    return _Question(
        options, [(origin_in(present(each.provenance), each.path, each.page), each.label) for each in of_pages]
    )


def _of_pairs(pairs: Sequence[Comparison]) -> _Question:
    of_the_first = [pair for pair in pairs if pair.origins is not UNSET]
    if not of_the_first:
        raise UsageError("This result does not say which writing was compared. Run scribe compare again.")
    first = of_the_first[0]
    pages = [
        (present(first.origins)[0], first.a_label),
        *((present(pair.origins)[1], pair.b_label) for pair in of_the_first),
    ]
    # Settings that differ between pairs came from the labels, which will give them again.
    setting = first.setting if all(pair.setting == first.setting for pair in pairs) else "unknown"
    return _Question(Options(command="compare", writing=present(first.writing), setting=setting), pages)


def _question(results: Sequence[Any]) -> _Question:
    first = results[0]
    is_one_kind = all(type(result) is type(first) for result in results)
    if is_one_kind and isinstance(first, Verification | Identification):
        return _of_attributions(results)
    if is_one_kind and isinstance(first, Comparison):
        return _of_pairs(results)
    if len(results) == 1 and isinstance(first, Survey):
        pages = [(origin_of_surveyed(page), page.label) for page in first.pages]
        return _Question(Options(command="survey", writing=first.writing, setting=first.setting), pages)
    if len(results) == 1 and isinstance(first, Description):
        letters = "".join({each.letter: None for portrait in first.portraits for each in portrait.letters})
        writing = replace(
            Options(command="describe").writing, letters=letters if "--letters" in first.command else None
        )
        return _Question(Options(command="describe", writing=writing, of=first.hands), [])
    raise UsageError(
        "A bundle holds one run of verify, identify, compare, survey or describe. "
        "To pass on a match or a group, run scribe compare on its pages."
    )


def save_page_alone(image: Path, page: int, file: Path) -> None:
    """One page of a file that has several, as a PNG with the same pixels."""
    Image.fromarray(read_image(image, page, "RGB")).save(file, "png", compress_level=3)


def _without_pictures(profile: Profile, file: Path) -> None:
    """Copy a profile without the parts that show its references. No verdict draws on those."""
    with zipfile.ZipFile(profile.path) as whole, zipfile.ZipFile(file, "w") as stripped:
        for entry in whole.infolist():
            if entry.filename.partition("/")[0] not in (GALLERY, INK, PLATES):
                stripped.writestr(entry, whole.read(entry))


@dataclass(eq=False)
class Packed:
    """The `members` of a bundle, by their names in it. Those that are made for it lie in the folder `scratch`.

    `moved` has, for each image and page that the results name, the keys that say where it is in the bundle.
    """

    scratch: Path
    has_images: bool
    members: dict[str, Path] = field(default_factory=dict)
    moved: dict[tuple[str, int], dict[str, str | None]] = field(default_factory=dict)
    citations: list[Citation] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)

    def new_file(self, name: str) -> Path:
        self.members[name] = self.scratch / str(len(self.members))
        return self.members[name]

    def add_text(self, name: str, text: str) -> None:
        self.new_file(name).write_text(text, encoding="utf-8", errors="replace", newline="\n")

    def add_page(self, source: Source, origin: Origin, folder: str, with_sidecars: bool) -> BundledPage:
        stem = safe_name(source.file.stem[:_LONGEST_STEM].lstrip("-.")).lstrip("-") or "page"
        image = f"{stem}.png" if source.pages > 1 else stem + re.sub(r"[^\w.]", "_", source.file.suffix)[:_LONGEST_STEM]
        if self.has_images and source.pages > 1:
            save_page_alone(source.file, source.page, self.new_file(f"{folder}/{image}"))
        elif self.has_images:
            self.members[f"{folder}/{image}"] = source.file
        endings = {
            sidecars.CORRECTIONS: sidecars.corrections_file,
            ".xml": sidecars.layout_file,
            ".txt": sidecars.transcription_file,
        }
        for ending, find in endings.items():
            if with_sidecars and (sidecar := find(source.file, source.page, source.pages)):
                self.members[f"{folder}/{stem}{ending}"] = sidecar
        layout = None
        if source.layout:
            layout = stem + (sidecars.CORRECTIONS if sidecars.holds_corrections(source.layout) else ".xml")
            self.members[f"{folder}/given/{layout}"] = source.layout
        self.citations.append(citation_of(source, source.file.name))
        self.moved[origin.image or "", origin.page] = {
            "image": f"{folder}/{image}",
            "layout": layout and f"{folder}/given/{layout}",
            "credit": self.citations[-1].credit,
        }
        self.inputs += source.files()
        return BundledPage(
            name=source.file.name.encode(errors="replace").decode(),
            page=source.page,
            sha256=file_sha256(source.file),
            image=image,
            layout=layout,
            label=source.label,
            credit=self.citations[-1].credit,
            only=source.only,
            text=source.text,
            passage=source.passage,
        )

    def add_profile(self, profile: Profile) -> None:
        self.inputs.append(Path(profile.path))
        if not self.has_images:
            _without_pictures(profile, self.new_file(PROFILE))
            return
        self.members[PROFILE] = Path(profile.path)
        self.citations += [
            Citation(kept.page.name, kept.plate_material.shelfmark, kept.plate_material.credit)
            for kept in kept_pages(profile)
        ]

    def relocated(self, value: Any, page: int = 1) -> Any:
        """A copy of some records that names the bundle's files in place of the scholar's."""
        if isinstance(value, list):
            return [self.relocated(item, page) for item in value]
        if not isinstance(value, dict):
            return value
        page = value.get("page", page)
        copy = {key: item if key == "sentences" else self.relocated(item, page) for key, item in value.items()}
        if copy.get("image"):
            copy |= self.moved.get((copy["image"], page), {"image": "", "layout": None})
        return copy | {"profile": PROFILE} if copy.get("profile") else copy


def packed(results: Sequence[Result], hands: PathLike | None, has_images: bool, scratch: Path) -> Packed:
    """`results` are all usable. `hands` is where the profile is, if it has moved."""
    options, sought = _question(results)
    if options.command == "describe" and not has_images:
        raise UsageError("A description is measured on the specimens in its profile, so it cannot go without images.")
    originals, bundle, pages = Originals(hands), Packed(scratch, has_images), []
    for number, (origin, label) in enumerate(sought, 1):
        found = originals.page(origin, options.writing, label, transcribed=options.command in ("verify", "identify"))
        if found is None:
            message = f"{origin.path} has moved or changed since this result was made. Run the command again."
            raise InputError(message, "not_found")
        source = with_its_image(found.source) if found.source.from_crops else found.source
        pages.append(bundle.add_page(source, origin, page_folder(number), options.writing.sidecars))
    if options.needs_a_profile:
        first: Any = results[0]
        profile = originals.profile(first if isinstance(first, Description) else first.provenance)
        if profile is None:
            raise InputError("The profile of this result has moved or changed. Give it with --hands.", "not_found")
        bundle.add_profile(profile)

    contents = Contents(format=FORMAT, version=__version__, options=options, pages=pages, has_images=has_images)
    printed = for_print(results)
    records = (json.dumps(bundle.relocated(record(result)), ensure_ascii=False) for result in printed)
    bundle.add_text(RESULT, "[\n" + ",\n".join(records) + "\n]\n")
    bundle.add_text(CONTENTS, msgspec.json.format(msgspec.json.encode(contents)).decode() + "\n")
    bundle.add_text(CREDITS, readme.credits(bundle.citations))
    bundle.add_text(README, readme.readme(contents, printed))
    return bundle
