"""Real training pages, labelled by the baselines and regions that their collections publish."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from lxml import etree

from scribe_cli.formats.images import read_image
from scribe_cli.formats.layout import parse_points
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.segmentation.given_lines import LETTER_HEIGHT_IN_OUTLINE
from scribe_cli.segmentation.ink import darkness_of, ink_threshold, shrink

from ..corpus import TRAINING_SETS, Listed, corpus_pages, rows
from .labels import STORED_LETTER_HEIGHT, LabelledLine, LabelledPage, measure_lines, pitch_of_polylines

_PICTURES = ("GraphicZone", "DecorationZone", "StampZone", "SealZone", "DropCapitalZone", "DigitizationArtefactZone")
_HALF_LABELLED = 0.3  # the share of letter-like ink outside all lines, beyond which a page was labelled in part
_GROUND_SIDE = 192


@dataclass(frozen=True, eq=False)
class Gathered:
    """What one real page gives: itself, its pictures and stamps, and patches of its bare ground."""

    page: LabelledPage
    pictures: list[np.ndarray]
    grounds: list[np.ndarray]


def is_held_out(hand: str) -> bool:
    """Whether a hand is the one in eight that is kept from the network, to choose between designs on."""
    return zlib.crc32(hand.encode()) % 8 == 0


def pages_with_baselines(data: Path, corpus: Path) -> list[Listed]:
    """The training pages that have a layout beside them."""
    pages = [page for name in (*TRAINING_SETS, "registers") for page in corpus_pages(corpus, name, "train")]
    pages += [Listed("medieval", row["path"], row["scribe"], row["scribe"]) for row in rows(data, "medieval", True)]
    return [page for page in pages if Path(page.path).with_suffix(".xml").exists()]


def picture_outlines(file: Path) -> list[np.ndarray]:
    """The polygons of the pictures, stamps and initials that an ALTO file tags."""
    tree = etree.parse(file)
    tags = {tag.get("ID") for tag in tree.iter("{*}OtherTag") if tag.get("LABEL", "").startswith(_PICTURES)}
    blocks = [block for block in tree.iter("{*}TextBlock") if block.get("TAGREFS") in tags]
    polygons = [polygon for block in blocks for polygon in block.iterfind("{*}Shape/{*}Polygon")]
    return [outline for polygon in polygons if (outline := parse_points(polygon.get("POINTS"), 3)) is not None]


def _near_lines(shape: tuple[int, ...], lines: tuple[LabelledLine, ...]) -> np.ndarray:
    """A mask of the places within one and a half letter heights of a line."""
    near = np.zeros(shape, np.uint8)
    for line in lines:
        cv2.polylines(near, [line.spine.astype(np.int32)], False, (1,), int(3 * line.letter_height))
    return near


def _letter_like(grey: np.ndarray, letter_height: float) -> np.ndarray:
    """Where strokes stand as thickly as they do in a word."""
    dark = darkness_of(grey, letter_height)
    ink = (dark > ink_threshold(dark)).astype(np.float32)
    crossings = np.abs(np.diff(ink, axis=1, prepend=ink[:, :1]))
    return cv2.blur(crossings, (int(3 * letter_height), int(letter_height))) > 0.9 / letter_height


def _grounds(grey: np.ndarray, taken: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """At most one random patch of light, even ground that keeps clear of what is `taken`."""
    corners = rng.integers(0, np.maximum(np.subtract(grey.shape, _GROUND_SIDE), 1), (30, 2))
    windows = [np.s_[y : y + _GROUND_SIDE, x : x + _GROUND_SIDE] for y, x in corners]
    bare = [grey[window] for window in windows if not taken[window].any()]
    return [patch for patch in bare if patch.mean() > 90 and 0.01 < patch.std() / patch.mean() < 0.1][:1]


def _left_to_right(baseline: np.ndarray) -> np.ndarray:
    """A baseline, reversed if it is level and was drawn backwards by mistake.

    A steep one is left alone, since the way in which it runs shows which side is up.
    """
    across, down = baseline[-1] - baseline[0]
    return baseline[::-1] if across < -abs(down) else baseline


def gather(listed: Listed) -> Gathered | None:
    """What one real page gives to learn from, or None if it has too few baselines."""
    grey, file = read_image(Path(listed.path)), Path(listed.path).with_suffix(".xml")
    as_drawn = read_layout(file)
    given = [line for line in as_drawn.fitted(*grey.shape[::-1]).lines if line.baseline is not None]
    thicknesses = [
        cv2.contourArea(line.outline.astype(np.float32)) / (np.ptp(line.baseline, axis=0).max() + 1) for line in given
    ]
    if len(given) < 3 or np.median(thicknesses) < 8:
        return None
    baselines, zones = [_left_to_right(line.baseline) for line in given], [line.zone for line in given]
    rough_height = LETTER_HEIGHT_IN_OUTLINE * float(np.median(thicknesses))
    coarse = min(1, 1.5 * STORED_LETTER_HEIGHT / rough_height)
    reduced = shrink(grey, coarse)
    lines, letter_height = measure_lines(reduced, [line * coarse for line in baselines], zones, rough_height * coarse)
    fine = min(1, STORED_LETTER_HEIGHT / letter_height)
    stored, letter_height = shrink(reduced, fine), letter_height * fine
    lines = tuple(LabelledLine((n.spine + 0.5) * fine - 0.5, n.letter_height * fine, n.interlinear) for n in lines)

    to_stored = stored.shape[1] / (as_drawn.size[0] if as_drawn.size else grey.shape[1])
    outlines = [(outline * to_stored).astype(np.int32).clip(0) for outline in picture_outlines(file)]
    in_picture = np.zeros_like(stored)
    for outline in outlines:
        cv2.fillPoly(in_picture, [outline], (1,))
    near_lines, letter_like = _near_lines(stored.shape, lines), _letter_like(stored, letter_height)
    stray = letter_like & ~(near_lines | in_picture).view(bool)
    # The notaries' notes on the wills were not transcribed.
    in_part = listed.set == "wills" or stray.sum() > _HALF_LABELLED * letter_like.sum()
    unlabelled = cv2.dilate(stray.view(np.uint8), np.ones((int(4 * letter_height),) * 2, np.uint8)) & ~near_lines & 1
    pitch = pitch_of_polylines([line.spine for line in lines if not line.interlinear], letter_height)
    page = LabelledPage(stored, lines, letter_height, pitch, "ltr", unlabelled=unlabelled if in_part else None)

    boxes = [np.s_[y : y + height, x : x + width] for x, y, width, height in map(cv2.boundingRect, outlines)]
    pictures = [
        stored[box] for box in boxes if min(stored[box].shape) > 4 * letter_height and near_lines[box].mean() < 0.15
    ]
    return Gathered(page, pictures, _grounds(stored, near_lines | letter_like, np.random.default_rng(0)))
