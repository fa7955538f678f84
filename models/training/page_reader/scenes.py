"""Compose a training scene: a piece of a page under any turn, scale and camera, with what the reader should say.

A scene is drawn at twice the reader's resolution, so that a camera's faults act before the reduction, as they do in
use.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np

from scribe_cli.segmentation.ink import shrink
from scribe_cli.segmentation.page_reader import READER_LETTER_HEIGHT, reader_input

from ..cameras import photographed_again
from .clutter import SIDE, damage, mottle
from .labels import LabelledLine, LabelledPage, evenly_spaced
from .material import Material
from .scene_labels import (
    CELL,
    FINEST_LETTER_HEIGHT,
    GRID,
    OVERSAMPLE,
    Label,
    blank_labels,
    forget_the_invisible,
    labels_of,
)

T = TypeVar("T")

_SHARES = {
    "books": 0.29,
    "medieval": 0.06,
    "cursive": 0.12,
    "modern": 0.07,
    "wills": 0.025,
    "registers": 0.025,
    "autographs": 0.02,
    "generated": 0.29,
    "arabic words": 0.05,
    "arabic paragraphs": 0.05,
}


@dataclass(eq=False)
class Scene:
    """`grey` is float, 0 to 255, and `letter_height` the height of its main writing."""

    grey: np.ndarray
    labels: np.ndarray
    letter_height: float

    def ground(self) -> np.ndarray:
        """The scene with its strokes closed over."""
        small, side = cv2.resize(self.grey, GRID, interpolation=cv2.INTER_AREA), int(self.letter_height / CELL) * 2 + 3
        closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
        return cv2.resize(cv2.blur(closed, (side, side)), (SIDE, SIDE)).clip(8)

    def cover(self, other: "Scene", where: np.ndarray) -> None:
        """Put `other` in the place of this scene, as far as `where` (0 to 1) says."""
        self.grey += (other.grey - self.grey) * where
        np.copyto(self.labels, other.labels, where=cv2.resize(where, GRID, interpolation=cv2.INTER_AREA) > 0.5)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _placing(source: np.ndarray, target: np.ndarray, scale: float, angle: float, stretch: float = 1) -> np.ndarray:
    """The affine matrix that takes the point `source` to `target`. A negative `stretch` mirrors."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    linear = scale * np.array([[cos, -sin], [sin, cos]]) * (stretch, 1)
    return np.c_[linear, target - linear @ source]


def _warped(image: np.ndarray, matrix: np.ndarray, beyond: float) -> np.ndarray:
    scale = np.hypot(*matrix[:, 1])
    if scale < 0.6:  # sampling alone would drop thin strokes
        reduced = shrink(image, 0.25 if scale < 0.3 else 0.5)
        ratio = np.divide(image.shape, reduced.shape)[::-1]
        image, matrix = reduced, np.c_[matrix[:, :2] * ratio, matrix[:, 2] + matrix[:, :2] @ (ratio - 1) / 2]
    return cv2.warpAffine(image, matrix, (SIDE, SIDE), borderValue=(beyond,)).astype(np.float32)


def _random_angle(rng: np.random.Generator) -> float:
    slant = rng.normal(0, 2) if rng.random() < 0.85 else rng.uniform(-40, 40)
    return float(rng.choice([0, 180, 90, 270], p=[0.52, 0.37, 0.055, 0.055]) + slant)


def _point_on(line: LabelledLine, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    points, down = evenly_spaced(line.spine, line.letter_height)
    return points[rng.integers(len(points))], down


class Composer:
    def __init__(self, material: Material, rng: np.random.Generator) -> None:
        self.material, self.rng = material, rng

    def _any(self, things: Sequence[T]) -> T:
        return things[self.rng.integers(len(things))]

    def _page(self) -> tuple[LabelledPage, bool]:
        """A page, and whether it is only ink on white."""
        name = self.rng.choice(list(_SHARES), p=list(_SHARES.values()))
        return self._any((self.material.real | self.material.inked)[name]), name in self.material.inked

    def _bare_ground(self) -> np.ndarray:
        patch, rng = self._any(self.material.grounds), self.rng
        grain = cv2.copyMakeBorder(patch, *[SIDE // 2] * 4, cv2.BORDER_REFLECT)[:SIDE, :SIDE].astype(np.float32)
        stains = rng.uniform(0, 0.08) * mottle(rng, grain.shape, _log_uniform(rng, 20, 150))
        return (grain.mean() + (grain - grain.mean()) * rng.uniform(0.3, 2)) * (1 + stains)

    def _written(self, page: LabelledPage, on_white: bool, matrix: np.ndarray) -> Scene:
        rng, letter_height = self.rng, page.letter_height * float(np.hypot(*matrix[:, 1]))
        grey = _warped(page.grey, matrix, 255 if on_white else float(rng.choice([20, 128, 240])))
        if on_white:
            flaked = (
                mottle(rng, grey.shape, rng.uniform(2, 6)) + mottle(rng, grey.shape, 60) - rng.uniform(0.7, 4)
            ).clip(0, 1)
            load = (rng.uniform(0.6, 1.15) + 0.12 * mottle(rng, grey.shape, 25)) * (1 - flaked)
            grey = self._bare_ground() * (1 - (1 - grey / 255) * load).clip(0.03)
        return Scene(grey, labels_of(page, matrix), letter_height)

    def _view_of(self, page: LabelledPage, letter_height: float, angle: float) -> np.ndarray:
        """The matrix of a view: mostly of the writing, sometimes of any place on the page."""
        rng = self.rng
        anywhere = rng.random() < 0.25
        source = rng.random(2) * page.grey.shape[::-1] if anywhere else _point_on(self._any(page.lines), rng)[0]
        stretch = np.exp(rng.normal(0, 0.12)) * (-1 if rng.random() < 0.05 else 1)
        return _placing(source, rng.uniform(0.25, 0.75, 2) * SIDE, letter_height / page.letter_height, angle, stretch)

    def _other_writing(self, letter_height: float, angle: float) -> Scene:
        page, on_white = self._page()
        return self._written(page, on_white, self._view_of(page, letter_height, angle))

    def _add_words(
        self, scene: Scene, place: np.ndarray, angle: float, letter_height: float, interlinear: bool
    ) -> None:
        """A stretch of one line of another page, written about `place`."""
        rng, (page, _) = self.rng, self._page()
        line = self._any(page.lines)
        source, down = _point_on(line, rng)
        angle += np.degrees(np.arctan2(down[0], down[1])) + rng.normal(0, 1.5)
        matrix = _placing(source, place, letter_height / line.letter_height, angle)
        points = evenly_spaced(line.spine, line.letter_height / 2)[0]
        stretch = points[
            np.hypot(*(points - source).T) < line.letter_height * _log_uniform(rng, 1.5 if interlinear else 4, 25)
        ]
        if len(stretch) < 4 or page.pitch < 2 * line.letter_height:
            return
        gloss = Scene(_warped(page.grey, matrix, 255), blank_labels(), letter_height)
        alone = replace(page, lines=(LabelledLine(stretch[1:-1], line.letter_height, interlinear),), unlabelled=None)
        where, labels = np.zeros((SIDE, SIDE), np.uint8), labels_of(alone, matrix)
        path = (stretch[1:-1] @ matrix[:, :2].T + matrix[:, 2]).astype(np.int32)
        cv2.polylines(where, [path], False, (255,), int(min(page.pitch / line.letter_height, 3) * letter_height))
        ink = (0.97 - gloss.grey / gloss.ground()).clip(0) * (cv2.blur(where, (3, 3)) * (rng.uniform(0.5, 1.2) / 255))
        scene.grey *= 1 - ink.clip(0, 0.95)
        taken = (labels[Label.WRITING] > 0) & ((labels[Label.MIDDLE] > 0) | (scene.labels[Label.MIDDLE] <= 0))
        np.copyto(scene.labels, labels, where=taken)

    def _add_glosses(self, scene: Scene, page: LabelledPage, matrix: np.ndarray) -> None:
        places = []
        for line in (page.lines[index] for index in self.rng.permutation(len(page.lines))):
            point, down = _point_on(line, self.rng)
            place = matrix @ (*(point - down * page.pitch * self.rng.uniform(0.36, 0.55)), 1)
            if (np.abs(place - SIDE / 2) < SIDE / 2).all() and not line.interlinear:
                places.append((place, matrix[:, :2] @ down))
        for place, down in places[: self.rng.integers(1, 8)]:
            letter_height = scene.letter_height * _log_uniform(
                self.rng, 0.32, min(1.0, 0.36 * page.pitch / page.letter_height)
            )
            self._add_words(
                scene, place, float(np.degrees(np.arctan2(-down[0], down[1]))), letter_height, interlinear=True
            )

    def _add_note(self, scene: Scene, margin: np.ndarray, angle: float) -> None:
        """One line in the `margin`, mostly running up or down it, close beside the text."""
        rng = self.rng
        clearance = cv2.distanceTransform(margin.astype(np.uint8), cv2.DIST_L2, 3)
        places = np.argwhere(np.abs(clearance - scene.letter_height * rng.uniform(1.2, 4)) < 1)
        if len(places):
            turn, letter_height = (
                rng.choice([0, 90, 270], p=[0.1, 0.45, 0.45]),
                scene.letter_height * rng.uniform(0.6, 1.05),
            )
            self._add_words(scene, self._any(places)[::-1], angle + turn, letter_height, interlinear=False)

    def _region(self, angle: float, ragged: bool) -> np.ndarray:
        """Part of the scene, as 0 or 1: a torn shape, or all that lies to one side of writing at this `angle`."""
        rng = self.rng
        y, x = np.indices((SIDE, SIDE), np.float32)
        turn = np.radians(angle + rng.choice([0, 180]))
        depth = (x - rng.uniform(0.2, 0.8) * SIDE) * float(np.cos(turn)) + (y - SIDE / 2) * float(np.sin(turn))
        if ragged:
            depth = depth * rng.choice([0.1, 1]) + 50 * mottle(rng, x.shape, 110) + 5 * mottle(rng, x.shape, 14) - 30
        return (depth > 0).astype(np.float32)

    def _clutter(self, scene: Scene, angle: float) -> np.ndarray:
        """Print, a picture, a stamp or damage, as the share of light that it lets through."""
        rng = self.rng
        image = self._any(self.material.pictures if rng.random() < 0.25 else self.material.clutter)
        scale = scene.letter_height / 16 * _log_uniform(rng, 0.7, 1.5)
        matrix = _placing(np.divide(image.shape[::-1], 2), rng.uniform(0.2, 0.8, 2) * SIDE, scale, angle)
        white = max(float(np.percentile(image[::4, ::4], 90)), 1)
        return (_warped(image, matrix, white) / white).clip(0.02, 1) ** rng.uniform(0.5, 1.1)

    def _clear(self, scene: Scene, where: np.ndarray) -> None:
        bare = self._bare_ground()
        grain = bare / cv2.blur(bare, (31, 31))
        scene.cover(Scene(scene.ground() * grain, blank_labels(), scene.letter_height), cv2.blur(where, (5, 5)))

    def _replace_part(self, scene: Scene, angle: float) -> None:
        """Clear part of the scene, and put there a note, clutter, other writing, or the backdrop behind a tear."""
        rng = self.rng
        kind = rng.choice(["nothing", "note", "clutter", "writing", "backdrop"], p=[0.03, 0.22, 0.4, 0.19, 0.16])
        ragged = kind == "backdrop" or (kind != "note" and rng.random() < 0.35)
        where = self._region(angle + (0 if kind == "note" else rng.choice([0, 90], p=[0.7, 0.3])), ragged)
        gutter = np.ones((int(scene.letter_height * rng.uniform(1.5, 6)),) * 2, np.uint8)
        self._clear(scene, where)
        inner = cv2.erode(where, gutter)
        if kind == "note":
            self._add_note(scene, where, angle)
        elif kind == "clutter":
            scene.grey *= 1 - (1 - self._clutter(scene, angle)) * inner
        elif kind == "writing":
            turn = rng.choice([0, 90, 270], p=[0.7, 0.15, 0.15])
            other = self._other_writing(scene.letter_height * _log_uniform(rng, 0.55, 1.2), angle + turn)
            other.grey *= scene.ground() / other.ground()
            scene.cover(other, cv2.blur(inner, (5, 5)))
        elif kind == "backdrop":
            rim = cv2.blur(where, (int(rng.integers(5, 40)),) * 2)
            scene.grey *= 1 - rim * (rng.uniform(0, 1) + 0.4 * mottle(rng, rim.shape, 6)).clip(0, 0.95)
            backdrop = rng.choice([15, 60, 150, 250]) * (1 + rng.uniform(0, 0.1) * mottle(rng, rim.shape, 3))
            scene.cover(
                Scene(backdrop.astype(np.float32), blank_labels(), scene.letter_height), cv2.blur(where, (2, 2))
            )

    def _add_show_through(self, scene: Scene, angle: float) -> None:
        rng, (page, _) = self.rng, self._page()
        source = _point_on(self._any(page.lines), rng)[0]
        matrix = _placing(
            source, np.full(2, SIDE / 2), scene.letter_height / page.letter_height, angle + rng.normal(0, 1), -1
        )
        verso = Scene(_warped(page.grey, matrix, 255), scene.labels, scene.letter_height)
        ink = cv2.GaussianBlur(
            (1 - verso.grey / verso.ground()).clip(0), (0, 0), scene.letter_height * rng.uniform(0.04, 0.12)
        )
        recto = np.percentile((1 - scene.grey / scene.ground())[::4, ::4], 99)
        scene.grey *= 1 - ink * float(
            rng.uniform(0.1, 0.4) * max(recto, 0.25) / max(np.percentile(ink[::4, ::4], 99), 0.1)
        )

    def _add_ruling(self, scene: Scene, angle: float) -> None:
        rng, ruled = self.rng, np.zeros((SIDE, SIDE), np.uint8)
        ruled[:: max(4, int(scene.letter_height * rng.uniform(1.5, 4)))] = 255
        if rng.random() < 0.4:
            ruled[:, :: max(4, int(scene.letter_height * rng.uniform(1.5, 20)))] = 255
        middle = np.full(2, SIDE / 2)
        scene.grey *= 1 - _warped(ruled, _placing(middle, middle, rng.uniform(1, 2), angle), 0) * (
            rng.uniform(0.1, 0.6) / 255
        )

    def _photographed(self, scene: Scene) -> np.ndarray:
        rng, grey = self.rng, scene.grey.clip(0, 255).astype(np.uint8)
        if rng.random() < 0.25:  # a broader or a finer pen
            grey = (
                (cv2.erode if rng.random() < 0.6 else cv2.dilate)(grey, np.ones((2, 2), np.uint8))
                if scene.letter_height > 12
                else grey
            )
        if rng.random() < 0.4:
            grey = cv2.resize(photographed_again(grey, scene.letter_height, rng)[1], (SIDE, SIDE))
        levels = 255 * rng.uniform(0.6, 1) * (np.arange(256) / 255) ** _log_uniform(rng, 0.6, 1.7)
        return shrink(cv2.LUT(grey, levels.astype(np.uint8)), 1 / OVERSAMPLE)

    def _window(self, letter_height: float, pitch: float, sideways: bool) -> tuple[slice, slice]:
        """A crop of a word, a line or a few lines about the middle of the scene, in its labels' cells."""
        rng = self.rng
        height = max(2.2 * letter_height, pitch * rng.choice([1, 1, 1.3, 2.5])) * rng.uniform(0.9, 1.3)
        reach = np.array([height, letter_height * _log_uniform(rng, 2.5, 40)])[:: -1 if sideways else 1] / 2 / CELL
        rows, columns = (slice(max(0, int(GRID[0] / 2 - half)), int(GRID[0] / 2 + half) + 2) for half in reach)
        return rows, columns

    def compose(self) -> tuple[np.ndarray, np.ndarray]:
        """The reader's input, SIDE / OVERSAMPLE pixels square, and its labels, with the planes of `Label`."""
        rng, (page, on_white) = self.rng, self._page()
        # Most scenes are near the size at which lines are traced, and the rest teach the reader to find that size.
        # Both spreads are flat: a peak would draw every height that the reader gives towards it.
        letter_height = (
            OVERSAMPLE
            * READER_LETTER_HEIGHT
            * _log_uniform(rng, *((0.62, 1.6) if rng.random() < 0.72 else (0.25, 3.2)))
        )
        angle, is_crop = _random_angle(rng), rng.random() < 0.1
        matrix = self._view_of(page, letter_height, angle)
        if is_crop:
            middle = SIDE / 2 + rng.normal(0, 0.25 * letter_height, 2)
            matrix = _placing(
                _point_on(self._any(page.lines), rng)[0], middle, letter_height / page.letter_height, angle
            )
        scene = self._written(page, on_white, matrix)
        if page.pitch > 2.2 * page.letter_height and letter_height > 3 * FINEST_LETTER_HEIGHT and rng.random() < 0.45:
            self._add_glosses(scene, page, matrix)
        if not is_crop and rng.random() < 0.5:
            self._replace_part(scene, angle)
        if rng.random() < 0.04:
            self._clear(scene, np.ones_like(scene.grey))
            scene.grey *= self._clutter(scene, angle)
        if rng.random() < 0.18:
            self._add_show_through(scene, angle)
        if rng.random() < 0.08:
            self._add_ruling(scene, angle)
        if rng.random() < 0.1:
            scene.grey *= damage(rng) / np.float32(255)
        grey = self._photographed(scene)
        forget_the_invisible(scene.labels, reader_input(grey))
        if not is_crop:
            return reader_input(grey), scene.labels
        cells = self._window(letter_height, page.pitch * letter_height / page.letter_height, abs(angle % 180 - 90) < 45)
        pixels = tuple(slice(each.start * CELL // OVERSAMPLE, each.stop * CELL // OVERSAMPLE) for each in cells)
        image, labels = np.zeros(grey.shape, np.float32), blank_labels()
        image[pixels], labels[:, *cells] = reader_input(grey[pixels]), scene.labels[:, *cells]
        return image, labels
