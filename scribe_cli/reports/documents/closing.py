"""What reports end with: their limits, and how to cite them."""

from ... import __version__
from ...profiles.profile import Profile
from ...results import Provenance
from ..document import Document

MEANING_OF_THE_RATIO = (
    "The figures weigh the writing alone. They are not the probability that the answer is right, which also depends on "
    "the date, place and all else that is known of the manuscript."
)
_LIMIT_OF_THE_REFERENCES = "The scribes of the reference pages were taken on trust."
_LIMIT_OF_THE_CUTS = (
    "Lines, words and letters were found by machine, which errs more on worn writing. "
    "The command scribe crop shows what it found."
)
_METHODS = (
    "The voting from characters to words and lines follows Tobing and Bours (2025), "
    "doi:10.2352/J.ImagingSci.Technol.2025.69.2.020401. "
    "The measures of the strokes' directions are those of Bulacu and Schomaker, as used there."
)


def sign(document: Document) -> None:
    document.note(f"Printed by scribe {__version__}.")


def close_collection(document: Document, *limits: str) -> None:
    """End a report on pages that no one has enrolled."""
    document.heading("Bear in mind")
    document.text(*limits, f"{_LIMIT_OF_THE_CUTS} Printed by scribe {__version__}.")


def add_reproduction(document: Document, version: str, rows: list[list[str]], command: list[str]) -> None:
    document.heading("To reproduce and cite")
    document.note(
        "The profile is the file of reference hands. Each SHA-256 is a fingerprint, by which anyone can check that "
        "they have the very same file or image:"
    )
    document.table([["Software", f"scribe {version}"], *rows], header=False)
    document.note("This command gives the result again, in a folder that holds the files that it names:")
    document.command(command)


def close_attribution(document: Document, provenance: Provenance, profile: Profile | None) -> None:
    """End a report on enrolled hands, with all that is needed to get its result again."""
    document.heading("Bear in mind")
    document.text(f"{_LIMIT_OF_THE_REFERENCES} {_LIMIT_OF_THE_CUTS}")
    rows = [["Method (recipe)", provenance.recipe], ["Profile, SHA-256", provenance.profile_sha256 or "none"]]
    if provenance.pixels_sha256:
        rows.append(["Image, SHA-256", provenance.pixels_sha256])
    add_reproduction(document, provenance.version, rows, provenance.command)
    source_of_recipe = profile.contents.recipe.cite if profile else ""
    document.note(_METHODS if source_of_recipe in _METHODS else f"{_METHODS} Recipe: {source_of_recipe}.")
