"""The CC BY hands that shipped models may learn from. All other hands are kept for measuring."""

import csv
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
