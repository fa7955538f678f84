"""The two files of a bundle that are for a person to read."""

from collections.abc import Sequence

from ..formats.credits import Citation
from ..reports import terminal
from ..reports.rendering import render
from ..results import Result
from .contents import CHECKSUMS, CONTENTS, CREDITS, PROFILE, RESULT, Contents

_MOST_RESULTS_SHOWN = 200


def credits(citations: Sequence[Citation]) -> str:
    lines = ["The images that this result rests on, each with its shelfmark and its credit.", ""]
    lines += [
        f"{name}: {shelfmark or 'no shelfmark given'}. {credit or 'No credit given.'}"
        for name, shelfmark, credit in dict.fromkeys(citations)
    ]
    return "\n".join(lines) + "\n"


def _how_to_check(contents: Contents) -> list[str]:
    if contents.has_images:
        return [
            "    scribe recheck THIS-FILE.zip",
            "",
            "To print its report, unpack the zip, and in that folder run:",
            "",
            f"    scribe report {RESULT} -o report.pdf",
        ]
    return [
        "    scribe recheck THIS-FILE.zip --pages FOLDER",
        "",
        "The images could not be passed on. FOLDER must hold your own copies of these files:",
        "",
        *(
            f"    {name}  (SHA-256 {sha256})"
            for name, sha256 in {page.name: page.sha256 for page in contents.pages}.items()
        ),
    ]


def readme(contents: Contents, results: Sequence[Result]) -> str:
    files = [[RESULT, "the result, with every figure"], [CONTENTS, "the question that was asked, with its options"]]
    if contents.pages:
        images = "each page's image, with any" if contents.has_images else "any"
        files.append(["pages/", f"{images} transcription (.txt), layout (.xml) and corrections (.scribe.xml)"])
    if contents.options.needs_a_profile:
        files.append([PROFILE, "the profile: what was learnt from the reference pages"])
    files += [[CREDITS, "whose images these are"], [CHECKSUMS, "a checksum of each file, which shows any change to it"]]
    found = "".join(render(results[:_MOST_RESULTS_SHOWN], "text", type(results[0]), many=len(results) > 1))
    lines = [
        f"This is a finding on handwriting by the program scribe {contents.version}, with all that it rests on.",
        "",
        "WHAT WAS FOUND",
        "",
        found,
        "HOW TO CHECK IT",
        "",
        "With scribe installed (its Python package is scribe-verify), this asks the same",
        "question again on your own computer, and says whether the answer agrees:",
        "",
        *_how_to_check(contents),
        "",
        "WHAT IS HERE",
        "",
        *terminal.table(files),
    ]
    return "\n".join(lines) + "\n"
