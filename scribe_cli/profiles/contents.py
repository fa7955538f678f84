"""`profile.json`: what a profile says of itself. Fields with defaults came with format 3."""

import msgspec

from ..page import Direction
from ..results import Control
from ..scoring.recipes import Recipe
from ..validation import StrictStruct

FORMAT = 3
ALL = "all"
LETTER_MODEL, STYLE_MODEL = "encoder.onnx", "style.npz"
MODELS = ("page-reader.onnx", "cutter.onnx", LETTER_MODEL, STYLE_MODEL, "background.npz", "cohort.npz", "evidence.json")
"""The shipped models that enrolment draws on."""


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


class ReferencePage(StrictStruct, frozen=True):
    """Its `votes` and `misfits`, one a hand, are as held out. With no `fold` it could not be held out whole."""

    name: str
    page: int
    hand: int
    pixels: str
    fold: int | None
    characters: int
    transcribed: int
    votes: list[float]
    misfits: list[float]
    log10_lr: float | None
    rival_log10_lr: float | None
    label: str | None = None


class Contents(StrictStruct, frozen=True):
    """`others` counts the pages of the background, which is the rival `_other` if `rival_other`.

    `labels` is the fewest different labels on the references of a hand. `models` has the hash of each of MODELS.
    `stored` are the pages whose ink is kept: the references, then the scholar's own background.
    """

    format: int
    version: str
    recipe: Recipe
    seed: int
    hands: tuple[str, ...]
    rival_other: bool
    own_background: bool
    others: int
    references: list[ReferencePage]
    controls: dict[str, list[Control]]
    labels: int
    warnings: list[str]
    background_pages: int = 0  # only formats 1 and 2 use it
    models: dict[str, str] = {}
    stored: list[StoredPage] = []

    @property
    def rivals(self) -> int:
        """The hands whose votes bear on a verdict. For the shipped background the evidence model stands in."""
        return len(self.hands) + self.own_background
