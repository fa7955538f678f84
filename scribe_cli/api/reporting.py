"""`report`: find again what a result was made from, and print it."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import __version__
from ..choices import Paper, ReadingOptions
from ..errors import InputError, UsageError
from ..formats.files import read_text
from ..formats.images import read_image
from ..formats.paths import PathLike
from ..formats.sources import Source, pages_of
from ..limits import TABLE_BYTES
from ..page import Box, Page, ReadingOverrides, union
from ..profiles.profile import Profile
from ..reading.pages import read_page
from ..reading.selection import keep
from ..reports import wording
from ..reports.publishing import file_name, for_print
from ..reports.saved import decode_records
from ..results import Record, Result, record
from ..scoring.features import describe, widen
from .attribution import REST, rest_of_page
from .outputs import claimed, protect
from .own_files import is_report
from .references import profile_for
from .workers import Batch

if TYPE_CHECKING:
    from ..reports.document import Document
    from ..reports.exhibit import Exhibit

_REPORTED = {"verify", "identify", "compare", "survey", "evaluate"}
_MOST_CHANGES, _LINES_A_SIDE = 12, 3


def check_report(output: PathLike) -> None:
    if Path(output).suffix.lower() not in (".pdf", ".html", ".htm"):
        raise UsageError(f"A report is a .pdf or an .html file, and {output} is neither.")


def _load(file: Path) -> list[Record]:
    try:
        return [checked for _, checked in decode_records(read_text(file, TABLE_BYTES))]
    except ValueError as error:
        raise InputError(
            f"{file} is not a result saved by scribe with --format json or jsonl.", "bad_result"
        ) from error


def _find(
    path: str, page: int, made: Record, reading: ReadingOptions, warnings: list[str], transcribed: bool = True
) -> tuple[Source, Page] | None:
    """The page where it was, or else where its path now leads, if its pixels are the same."""
    file = next((Path(each) for each in (made.get("image"), path) if each and os.path.isfile(each)), None)
    if file is None:
        warnings.append(f"The image {file_name(path)} has moved or is missing, so its pictures are left out.")
        return None
    extras: Record = {name: made.get(name) for name in ("only", "text", "passage")}
    # A layout that was given leads to its image, and to the deletions in its crop folder.
    given = Path(made["layout"]) if os.path.isfile(made.get("layout") or "") else file
    source = next(pages_of(Source(path, given, **extras), str(page)))
    try:
        found = read_page(replace(source, known=ReadingOverrides(**made.get("known") or {})), reading, transcribed)
        if made.get("pixels_sha256") in (None, found.digest):
            return source, found
    except InputError:
        pass
    warnings.append(
        f"The image {file_name(path)} has changed since this result was made, so its pictures are left out."
    )
    return None


def _profile(made: Record, hands: PathLike | None, warnings: list[str]) -> Profile | None:
    if not made.get("profile") and not hands:
        return None
    try:
        profile = profile_for(hands or made["profile"], Batch())
        if profile.sha256 == made.get("profile_sha256"):
            return profile
    except InputError:
        pass
    warnings.append("The profile has moved or changed, so the references are not shown. Give it with --hands.")
    return None


def _stored_p(found: Record) -> dict[Box, float]:
    return {tuple(c["box"]): c["p"] for s in found["sentences"] for w in s["words"] for c in w["characters"]}


def _passage(found: Record, page: Page) -> Page:
    from ..reports.exhibit import find_characters

    wanted = {page.characters[n] for n in find_characters(_stored_p(found), page).values()}
    return keep(page, lambda _, __, character: character in wanted)


def _exhibit(found: Record, source: Source, page: Page, profile: Profile) -> "Exhibit":
    from ..reports.exhibit import Exhibit, find_characters

    variant, described = profile.variant(), describe(page, profile.contents.recipe.features)
    if "claim" in found:
        names = found["claim"], found["runner_up"]
        p = _stored_p(found)
    else:
        ranked = [*(each["scribe"] for each in found["ranking"]), profile.columns[-1]]
        names = ranked[0], ranked[1]
        scores = profile.score([described])
        assert scores.boxes is not None
        p = dict(zip(map(tuple, scores.boxes.tolist()), scores.p[:, profile.columns.index(names[0])], strict=True))
    index, shown = find_characters(p, page), np.full(len(page.characters), np.nan)
    shown[list(index.values())] = [p[box] for box in index]
    return Exhibit(
        page,
        read_image(source.file, source.page, "RGB"),
        variant.model.recogniser.kinds(widen(described.standard)),
        shown,
        variant.model.recogniser.names,
        variant.kind_weights,
        profile.load("gallery"),
        (profile.columns.index(names[0]), profile.columns.index(names[1])),
        (names[0], "the background" if names[1] not in profile.contents.hands else names[1]),
        index,
    )


def _attribution(records: list[Record], hands: PathLike | None, warnings: list[str]) -> "Document":
    from ..reports import attribution

    first = next(each for each in records if "error" not in each)
    if "claim" in first and "verdict" not in first:
        raise UsageError("A report needs a verdict. Run scribe vote with --hands.")
    made = first.get("provenance", {})
    profile = _profile(made, hands, warnings)
    if len(records) > 1:
        return attribution.batch(for_print(records), profile, warnings)
    reading, exhibit = ReadingOptions(**made.get("writing", {})), None
    boxed = "claim" not in first or "box" in first["sentences"][0]["words"][0]
    # Another release may have numbered the lines and words differently, so its passage is found by its boxes.
    by_boxes = "claim" in first and reading.select and made.get("version") != __version__
    sought = replace(reading, select=None) if by_boxes else reading
    if boxed and (found := _find(first["path"], first["page"], made, sought, warnings)):
        if by_boxes:
            found = found[0], _passage(first, found[1])
        if first.get("claim") == REST and not profile:
            profile = rest_of_page(found[0], reading, found[1], gallery=True)
        exhibit = _exhibit(first, *found, profile) if profile else None
    return attribution.one_page(for_print([first])[0], profile, exhibit, warnings)


def _survey(found: Record, warnings: list[str]) -> "Document":
    from ..reports import collections
    from ..reports.exhibit import around

    pages, sides = {(page["path"], page["page"]): page for page in found["pages"]}, {}
    strongest = sorted(range(len(found["changes"])), key=lambda n: -found["changes"][n]["strength"])[:_MOST_CHANGES]
    for n in sorted(strongest):
        pictures = []
        for spot, step in ((found["stints"][n]["to"], -1), (found["stints"][n + 1]["from"], 1)):
            if again := _find(
                spot["path"],
                spot["page"],
                pages[spot["path"], spot["page"]],
                ReadingOptions(**found["writing"]),
                warnings,
                False,
            ):
                source, page = again
                lines = [
                    line for line in page.lines if 0 <= (line.number - spot["line"]) * step < _LINES_A_SIDE
                ] or list(page.lines)
                box = union(line.box for line in lines if line.block == lines[min(step, 0)].block)
                pictures.append(around(read_image(source.file, source.page, "RGB"), box, page.letter_height / 3)[0])
        if len(pictures) == 2:
            sides[n] = pictures
    return collections.survey(for_print([found])[0], sides, warnings)


def _document(records: list[Record], hands: PathLike | None, warnings: list[str]) -> "Document":
    from ..reports import collections

    good = [each for each in records if "error" not in each and each.get("hands") != 0]
    kinds = {wording.kind_of(each) for each in good}
    if len(kinds) != 1 or not kinds <= _REPORTED or len({each.get("claim") for each in good}) > 1:
        raise InputError(
            "A report needs the results of one command and claim, with at least one page in them.", "bad_result"
        )
    if kinds == {"evaluate"}:
        return collections.evaluation(for_print(good)[0])
    if kinds == {"survey"}:
        return _survey(good[0], warnings)
    if kinds == {"compare"}:
        again = [
            _find(good[0][side], good[0][f"{side}_page"], {}, ReadingOptions(), warnings, False)
            for side in "ab"
            if len(good) == 1
        ]
        pages = [(page, read_image(source.file, source.page, "RGB")) for source, page in filter(None, again)]
        return collections.comparison(for_print(records), pages, warnings)
    return _attribution(records, hands, warnings)


def report(
    result: PathLike | Result | Iterable[Result | Record],
    output: PathLike | None = None,
    *,
    hands: PathLike | None = None,
    figures: PathLike | None = None,
    paper: Paper = "a4",
    force: bool = False,
) -> list[str]:
    """Print results, or a file of them, as a PDF or HTML report. Returns what could not be shown, and why."""
    from ..reports import printing

    if output is not None:
        check_report(output)
    if isinstance(result, str | os.PathLike):
        records = _load(Path(result))
        images = [each.get("provenance", each).get("image") or each.get("path") or each.get("a") for each in records]
        protect([result, *filter(None, images)], output)
    else:
        records = [
            record(each) if isinstance(each, Result) else each
            for each in ([result] if isinstance(result, Result) else result)
        ]
    warnings: list[str] = []
    with claimed(output, is_report, force):
        document = _document(records, hands, warnings)
        if figures is not None:
            printing.write_figures(document, Path(figures), force)
        if output is not None and Path(output).suffix.lower() == ".pdf":
            printing.write_pdf(document, Path(output), paper)
        elif output is not None:
            printing.write_html(document, Path(output))
    return warnings
