"""The sections of a report that show the writing itself."""

import numpy as np

from ..descriptors.canvas import SIDE
from ..descriptors.measures import MEASURES, measure
from ..page import Page
from ..profiles.gallery import typical_first
from ..results import Record
from ..scoring.training_set import by_kind
from ..segmentation.view import turned_view
from .document import Cell, Document
from .exhibit import OPACITY, Exhibit, difference, paled, side_by_side, text_area
from .plots import AGAINST, FOR

_SPECIMENS = 3
_RIVAL_COLUMNS = (2, 4)  # of the table of letters: its forms, and how they differ
_SPRITES_ACROSS = 64
_MOST_WORDS, _MOST_CHARACTERS = 16, 9


def letter_table(document: Document, exhibit: Exhibit, even: float) -> None:
    own, rival = exhibit.names
    gallery, entries = exhibit.gallery, []
    for kind, which in by_kind(exhibit.kinds):
        if len(which := which[~np.isnan(exhibit.p[which])]):
            lean = float(exhibit.p[which].mean()) - even
            entries.append((abs(lean) * np.sqrt(len(which)) * exhibit.reliability[kind], lean, kind, which))
    entries.sort(key=lambda entry: (not exhibit.kind_names[entry[2]], -entry[0]))

    def forms(mean: np.ndarray, specimens: np.ndarray, count: int) -> Cell:
        padding = [np.zeros_like(mean)] * (_SPECIMENS - len(specimens))
        return document.picture(side_by_side([mean, *specimens, *padding]), 19, f"{count:,}") if count else "none"

    rows: list[list[Cell]] = [["Letter", own, rival, "This page", "Differ", "Mean p", "Points", "Reliability"]]
    for _, lean, kind, which in entries:
        name, images = exhibit.kind_names[kind], exhibit.canvases[which]
        cells = [
            forms(gallery["means"][h, kind], gallery["specimens"][h, kind, :_SPECIMENS], gallery["counts"][h, kind])
            for h in exhibit.hands
        ]
        cells.append(
            forms(images.mean(0).astype(np.uint8), images[typical_first(images.astype(float))[:_SPECIMENS]], len(which))
        )
        both = gallery["counts"][list(exhibit.hands), kind].all()
        cells.append(document.picture(difference(*gallery["means"][list(exhibit.hands), kind]), 25) if both else "")
        points = "neither" if abs(lean) < 0.02 else "for" if lean > 0 else "AGAINST"
        rows.append(
            [
                name.replace("#", "shape ") or "worn",
                *cells,
                f"{lean + even:.2f}",
                points,
                f"{exhibit.reliability[kind]:.2f}",
            ]
        )
    against = sum(row[6] == "AGAINST" for row in rows)
    differ = f"“Differ” is dark blue where {own} puts more ink and light orange where {rival} does. "
    if not exhibit.shows_rival:
        shown = [n for n in range(len(rows[0])) if n not in _RIVAL_COLUMNS]
        rows, differ = [[row[n] for n in shown] for row in rows], ""
    document.add("heading", "Letter by letter")
    document.add(
        "text",
        f"Of {len(entries)} kinds of character, {against} point away from {own}. The most telling come first. "
        "Each strip is the mean form, then three typical specimens, above the number seen. "
        f"{differ}“Mean p” is the average probability of {own} on this page, where {even:.2f} is even. "
        "“Reliability” is how well this letter alone named held-out references, from 0 (chance) to 1 (always):",
    )
    document.table(rows)


def building_blocks(document: Document, record: Record, exhibit: Exhibit) -> None:
    full = np.median([len(sentence["words"]) for sentence in record["sentences"]])
    sentence = min(
        (s for s in record["sentences"] if len(s["words"]) >= full), key=lambda s: abs(s["soft"] - record["soft"])
    )
    words = sentence["words"][:_MOST_WORDS]
    width = min(_MOST_CHARACTERS, max(len(word["characters"]) for word in words))
    rows: list[list[Cell]] = [["Word", "Text", *map(str, range(1, width + 1)), "Soft", "Majority"]]
    for word in words:
        cells: list[Cell] = []
        for character in word["characters"][:width]:
            at, p = exhibit.index.get(tuple(character["box"])), f"{character['p']:.2f}"
            cells.append(p if at is None else document.picture(side_by_side([exhibit.canvases[at]]), 18, p))
        rows.append(
            [
                f"{word['line']}:{word['word']}",
                word["text"] or "",
                *cells,
                *[""] * (width - len(cells)),
                f"{word['soft']:.2f}",
                f"{word['majority']:.2f}",
            ]
        )
    rows.append(["Sentence", *[""] * (width + 1), f"{sentence['soft']:.2f}", f"{sentence['majority']:.2f}"])
    cut = len(words) < len(sentence["words"]) or any(len(word["characters"]) > width for word in words)
    document.add(
        "text",
        (
            f"{'The chosen passage' if len(record['sentences']) == 1 else 'A typical sentence'}, "
            "with its characters in the order of reading. "
            f"Under each is the probability that {record['claim']} wrote it. "
            "The soft vote averages these over a word, then over the words. "
            "The majority vote counts the characters that a word's claim wins, then the words that it wins"
        )
        + ". Only the start of a long word or sentence is pictured" * cut
        + ":",
    )
    document.table(rows)


def quartiles(page: Page) -> np.ndarray:
    return np.array(
        [np.percentile(values, [25, 50, 75]) if values else [np.nan] * 3 for values in measure(page).values()]
    )


def measurements(document: Document, columns: list[tuple[str, np.ndarray]]) -> None:
    def cell(figures: np.ndarray, digits: int) -> str:
        low, middle, high = figures
        return "" if np.isnan(middle) else f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"

    rows = [["", *(name for name, _ in columns)]]
    for n, (key, name) in enumerate(MEASURES.items()):
        rows.append([name, *(cell(values[n], digits=1 if key == "slant" else 2) for _, values in columns)])
    document.add("heading", "Measurements")
    document.add(
        "text",
        (
            "The median over lines, with the range of the middle half. "
            "Lengths are in heights of the letter body. They describe the writing, and are not part of the verdict:"
        ),
    )
    document.table(rows)


def explorer(document: Document, record: Record, exhibit: Exhibit, even: float) -> None:
    """What the HTML needs to zoom the page, open a word and switch the vote."""
    sprites: dict[tuple[int, ...], np.ndarray] = {}
    numbers: dict[tuple[int, ...], int] = {}

    def sprite(key: tuple[int, ...], image: np.ndarray) -> int:
        sprites[key] = image
        return numbers.setdefault(key, len(numbers))

    def character(found: Record, at: int) -> Record:
        keys = [(hand, int(exhibit.kinds[at]), exhibit.nearest(at, hand)) for hand in exhibit.hands]
        nearest = [None if n is None else sprite((h, k, n), exhibit.gallery["specimens"][h, k, n]) for h, k, n in keys]
        return {
            "letter": found["letter"],
            "p": found["p"],
            "sprite": sprite((at,), exhibit.canvases[at]),
            "nearest": nearest,
        }

    words = [
        word
        | {
            "characters": [
                character(c, at) for c in word["characters"] if (at := exhibit.index.get(tuple(c["box"]))) is not None
            ]
        }
        for sentence in record["sentences"]
        for word in sentence["words"]
    ]
    tiles = np.zeros(((len(sprites) // _SPRITES_ACROSS + 1) * _SPRITES_ACROSS, SIDE, SIDE), np.uint8)
    tiles[: len(sprites)] = list(sprites.values()) or 0
    sheet = 255 - tiles.reshape(-1, _SPRITES_ACROSS, SIDE, SIDE).swapaxes(1, 2).reshape(-1, _SPRITES_ACROSS * SIDE)
    picture, frame = text_area(exhibit.page, exhibit.image)
    upright = turned_view(exhibit.image, record.get("turned", 0))
    (x1, y1, x2, y2), *boxes = upright.in_view([frame, *(word["box"] for word in words)])
    document.explorer = {
        "image": document.store(paled(picture).rotate(-upright.turn, expand=True), "jpeg"),
        "frame": [x1, y1, x2 - x1, y2 - y1],
        "sprites": document.store(sheet, "jpeg"),
        "across": _SPRITES_ACROSS,
        "words": [word | {"box": box} for word, box in zip(words, boxes, strict=True)],
        "hands": exhibit.names[: 1 + exhibit.shows_rival],
        "vote": record["vote"],
        "votes": {vote: record[vote] for vote in ("soft", "majority", "weighted")},
        "even": even,
        "for": FOR,
        "against": AGAINST,
        "opacity": OPACITY,
    }
