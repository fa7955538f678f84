"""What reports end with: their limits, and how to cite them."""

from ... import __version__
from ...profiles.profile import Profile
from ...results import Provenance
from ..document import Document

LIMIT_OF_THE_RATIO = (
    "The ratio weighs the writing alone. It is not the probability that the claim is true, which also depends on "
    "what else is known of the manuscript. A ratio of 10 or more is called supported, and 1/10 or less rejected."
)
LIMIT_OF_PAIRS = (
    "With no references, the ratio rests on pages of known hands, nearly all in Latin script. "
    "Close colleagues may be called the same. Enrolling the hands tests that on your own material."
)
_LIMIT_OF_THE_REFERENCES = (
    "The references' attributions are taken on trust. A hand changes with pen, surface, age and haste, and a colleague "
    "of the same training can come very close. How far a hand varies between manuscripts was measured on "
    "personal hands only, and for book hands it is an estimate."
)
_LIMIT_OF_THE_CUTS = (
    "Lines, words and letters were cut by machine, and worn writing is cut less well. scribe crop shows the cuts."
)
_METHODS = (
    "Voting from characters to words and sentences: Tobing and Bours (2025), "
    "doi:10.2352/J.ImagingSci.Technol.2025.69.2.020401. "
    "Hinge and edge-direction features: Bulacu and Schomaker, as used there."
)


def sign(document: Document) -> None:
    document.note(f"Printed by scribe {__version__}.")


def close_collection(document: Document, *limits: str) -> None:
    """End a report on pages that no one has enrolled."""
    document.heading("Limits")
    document.text(*limits, _LIMIT_OF_THE_CUTS)
    sign(document)


def close_attribution(document: Document, provenance: Provenance, profile: Profile | None) -> None:
    """End a report on enrolled hands, with all that is needed to get its result again."""
    document.heading("Limits")
    document.text(LIMIT_OF_THE_RATIO, _LIMIT_OF_THE_REFERENCES, _LIMIT_OF_THE_CUTS)
    rows = [
        ["Software", f"scribe {provenance.version}"],
        ["Recipe", provenance.recipe],
        ["Profile, SHA-256", provenance.profile_sha256 or "none"],
    ]
    if provenance.pixels_sha256:
        rows.append(["Pixels, SHA-256", provenance.pixels_sha256])
    document.heading("To reproduce and cite")
    document.table(rows, header=False)
    document.note("This command gives the result again, in a folder that holds the files that it names:")
    document.command(provenance.command)
    source_of_recipe = profile.contents.recipe.cite if profile else ""
    document.note(_METHODS if source_of_recipe in _METHODS else f"{_METHODS} Recipe: {source_of_recipe}.")
