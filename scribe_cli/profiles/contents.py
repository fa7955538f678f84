"""What a profile holds: `profile.json`, and the names of its parts."""

import msgspec

from ..page import Direction, Script
from ..results import Control
from ..scoring.recipes import Recipe
from ..validation import StrictStruct

REST_OF_THE_PAGE = "the rest of the page"
"""The name of the one hand that `--against-rest` enrols."""

FORMAT = 3

LETTER_MODEL = "encoder.onnx"
STYLE_MODEL = "style.npz"
MODELS = ("page-reader.onnx", "cutter.onnx", LETTER_MODEL, STYLE_MODEL, "background.npz", "cohort.npz", "evidence.json")
"""The shipped models that enrolment draws on."""

# Beside its fits, a profile has these parts. Each is a folder of arrays in the zip.
TRIALS = "trials"
PASSAGE_TRIALS = "passages"
"""A profile may lack this one. It then expects of a short passage what it does of a page."""
FINGERPRINTS = "copies"
GALLERY = "gallery"
"""Only formats 1 and 2 need this one."""
INK = "ink"
PLATES = "plates"
"""A profile may lack this one. Its reports then draw the references from their ink."""


def fit_name(fold: int | None) -> str:
    """The part that was fitted without this fold or, for None, on all the references."""
    return "all" if fold is None else f"fold{fold}"


class StoredPage(StrictStruct, frozen=True):
    """What is needed beside its ink to enrol a page again. `group` numbers the groups from 0."""

    name: str
    page: int
    hand: int
    pixels: str
    label: str | None
    group: int
    letter_height: float = msgspec.field(name="body")
    direction: Direction
    joined: bool

    @property
    def script(self) -> Script:
        return Script(self.direction, self.joined)


class ReferencePage(StrictStruct, frozen=True):
    """A reference, and how it fared when it was held out."""

    name: str
    page: int
    hand: int
    pixels: str
    """The hash of its image."""
    fold: int | None
    """None if it could not be held out whole, being its hand's only page."""
    characters: int
    transcribed: int
    """The number of its characters that have a letter."""
    votes: list[float]
    misfits: list[float]
    """Its soft vote for each hand, and its misfit to each. They are empty if it was not scored."""
    log10_lr: float | None
    rival_log10_lr: float | None
    """The ratio for its own hand, and the highest for any other."""
    label: str | None = None


class ProfileContents(StrictStruct, frozen=True):
    """`profile.json`. The fields with defaults are missing from formats 1 and 2."""

    format: int
    version: str
    recipe: Recipe
    seed: int
    hands: tuple[str, ...]
    has_background: bool = msgspec.field(name="rival_other")
    """Whether the votes have a further rival, OTHER."""
    own_background: bool
    """Whether that is the scholar's own pages, and not those that ship."""
    background_pages: int = msgspec.field(name="others")
    references: list[ReferencePage]
    controls: dict[str, list[Control]]
    """The placebo controls of each fit, by its name."""
    fewest_labels: int = msgspec.field(name="labels")
    """The fewest different labels on the references of any hand."""
    warnings: list[str]
    models: dict[str, str] = {}
    """The hash of each of MODELS."""
    stored: list[StoredPage] = []
    """The pages whose ink is kept: the references, and then the scholar's own background."""

    @property
    def competing_count(self) -> int:
        """The number of hands whose votes bear on a verdict. For a shipped background the evidence model stands in."""
        return len(self.hands) + self.own_background

    def references_without(self, fold: int | None) -> list[ReferencePage]:
        """Those that the fit without this fold was fitted on."""
        return [page for page in self.references if fold is None or page.fold != fold]
