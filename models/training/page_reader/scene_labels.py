"""What the reader should say of a scene, on the grid of its finest output."""

from enum import IntEnum

import cv2
import numpy as np

from scribe_cli.segmentation.page_reader import READER_LETTER_HEIGHT, WRITING_BAND

from .clutter import SIDE
from .labels import LabelledPage

OVERSAMPLE = 2  # pixels of a scene to one of the reader's input
CELL = 4  # pixels of a scene to one of its labels
UNKNOWN = -100.0

FINEST_LETTER_HEIGHT = 2.2 * OVERSAMPLE  # smaller writing has a height to learn, but no line that could be followed
_FAINTEST_VISIBLE = 0.1  # in the reader's input
GRID = (SIDE // CELL, SIDE // CELL)


class Label(IntEnum):
    """The planes of a scene's labels. Each is from 0 to 1 or UNKNOWN, except the logarithm of the height."""

    MIDDLE = 0
    WRITING = 1
    LOG_HEIGHT = 2
    INTERLINEAR = 3
    SIDEWAYS = 4
    INVERTED = 5
    RIGHT_TO_LEFT = 6


def blank_labels() -> np.ndarray:
    """The labels of a blank scene, as planes of `Label` x rows x columns."""
    labels = np.full((len(Label), *GRID), UNKNOWN, np.float32)
    labels[[Label.MIDDLE, Label.WRITING]] = 0
    return labels


def labels_of(page: LabelledPage, matrix: np.ndarray) -> np.ndarray:
    """The labels of a page, as the affine `matrix` places it in a scene."""
    labels, scale, mirrored = blank_labels(), np.hypot(*matrix[:, 1]), np.linalg.det(matrix[:, :2]) < 0
    if page.unlabelled is not None:
        unknown = cv2.warpAffine(page.unlabelled, matrix / CELL, GRID, flags=cv2.INTER_NEAREST) > 0
        labels[:, unknown] = UNKNOWN
    middles, drawn = np.zeros((SIDE, SIDE), np.uint8), np.zeros((SIDE, SIDE), np.uint16)
    line_labels = [np.zeros(len(Label))]
    for line in sorted(page.lines, key=lambda line: line.interlinear):
        spine, letter_height = line.spine @ matrix[:, :2].T + matrix[:, 2], line.letter_height * scale
        if (spine.max(0) < -letter_height).any() or (spine.min(0) > SIDE + letter_height).any():
            continue
        across, down = (spine[-1] - spine[0]) * (-1 if mirrored else 1)
        sideways, points = abs(down) > abs(across), [np.rint(spine * 8).astype(np.int32)]
        if not sideways:
            cv2.polylines(middles, points, False, (255,), max(4, round(0.36 * letter_height)), cv2.LINE_8, 3)
        cv2.polylines(
            drawn, points, False, (len(line_labels),), max(2 * CELL, round(WRITING_BAND * letter_height)), cv2.LINE_8, 3
        )
        legible = letter_height > FINEST_LETTER_HEIGHT and not sideways
        # An invented script teaches the reader to withhold its opinion on writing that it does not know.
        inverted = across < 0 if page.shows_up else 0.5
        right_to_left = page.direction == "rtl" if page.direction else UNKNOWN
        line_labels.append(
            np.array(
                [
                    0 if letter_height > FINEST_LETTER_HEIGHT else UNKNOWN,
                    1,
                    np.log(letter_height / OVERSAMPLE / READER_LETTER_HEIGHT),
                    line.interlinear if legible else UNKNOWN,
                    sideways,
                    inverted if legible else UNKNOWN,
                    right_to_left if legible and across > 0 and not mirrored else UNKNOWN,
                ]
            )
        )
    owner = drawn[CELL // 2 :: CELL, CELL // 2 :: CELL]
    labels[:, owner > 0] = np.array(line_labels)[owner[owner > 0]].T
    ridge = cv2.resize(cv2.blur(middles, (3, 3)), GRID, interpolation=cv2.INTER_AREA) / 255
    np.copyto(labels[Label.MIDDLE], ridge, where=labels[Label.MIDDLE] != UNKNOWN, casting="unsafe")
    return labels


def forget_the_invisible(labels: np.ndarray, image: np.ndarray) -> None:
    """Erase, in place, the labels of writing that `image` does not show.

    A camera may lose faint writing altogether. Its labels would then teach the reader to imagine lines.
    """
    strongest = cv2.dilate(cv2.resize(image.clip(0), GRID, interpolation=cv2.INTER_AREA), np.ones((5, 17), np.uint8))
    np.copyto(labels, blank_labels(), where=(labels[Label.WRITING] > 0) & (strongest < _FAINTEST_VISIBLE))
