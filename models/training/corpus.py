"""The CC BY hands that shipped models may learn from. All other hands are kept for measuring."""

import csv
from dataclasses import dataclass
from pathlib import Path

SETS = ("medieval", "ahawp-words", "ahawp-paragraphs")


def seen_hands(data: Path, name: str) -> list[str]:
    """Two hands in every five. Both AHAWP sets have the same writers, so one list serves them."""
    manifest = data / ("medieval" if name == "medieval" else "ahawp-words") / "hands.csv"
    with manifest.open(encoding="utf-8") as stream:
        hands = sorted({row["scribe"] for row in csv.DictReader(stream)})
    return [hand for index, hand in enumerate(hands) if index % 5 in (0, 2)]


def rows(data: Path, name: str, seen: bool) -> list[dict[str, str]]:
    """The manifest rows, with absolute paths, of the hands that models saw or of those they did not."""
    hands = seen_hands(data, name)
    with (data / name / "hands.csv").open(encoding="utf-8") as stream:
        listed = [row for row in csv.DictReader(stream) if (row["scribe"] in hands) == seen]
    return [row | {"path": str((data / name / row["path"]).resolve())} for row in listed]


TRAINING_SETS = ("books", "cursive", "wills", "modern", "autographs")
"""The sets of the corpus with `train` hands. `registers` has some too, but its pages mix hands."""


@dataclass(frozen=True)
class Listed:
    """A page of known `hand`. `document` is the manuscript or notebook, and `set` the collection it comes from."""

    set: str
    path: str
    hand: str
    document: str


def corpus_pages(corpus: Path, name: str, use: str) -> list[Listed]:
    """The pages of one set of the corpus whose `use` is `train` or `measure`."""
    with (corpus / name / "hands.csv").open(encoding="utf-8") as stream:
        listed = [row for row in csv.DictReader(stream) if row["use"] == use]
    return [Listed(name, str(corpus / name / row["path"]), row["scribe"], row["label"]) for row in listed]


def training_pages(data: Path, corpus: Path) -> list[Listed]:
    """Every real page that a shipped model may learn a hand from."""
    pages = [page for name in TRAINING_SETS for page in corpus_pages(corpus, name, "train")]
    for name in ("medieval", "ahawp-paragraphs"):
        pages += [Listed(name, row["path"], row["scribe"], row["scribe"]) for row in rows(data, name, seen=True)]
    return pages


# A "hand" of these sources is a year's charters, a folder of letters, a will with its notary's notes, or a
# volume by several scribes. Its pages serve as strangers, but do not show what one writer is like.
_MIXED_SOURCES = (
    "iForal-Dataset",
    "kanor_ocr",
    "CREMMA-MSS-17",
    "CREMMA-MSS-18",
    "modern-roman-languages",
    "CREMMA-AN-TestamentDePoilus",
)


def mixes_writers(hand: str) -> bool:
    return hand.partition(":")[0] in _MIXED_SOURCES
