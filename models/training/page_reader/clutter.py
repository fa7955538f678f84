"""Generated things that a page holds besides handwriting. Each is a grey image on white, drawn for letters of 16 px."""

import string
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

SIDE = 448
_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_TYPEFACES = (
    "DejaVuS[ae][nr][si].ttf",
    "DejaVu*-*.ttf",
    "DejaVuSerif.ttf",
    "STIXGeneral*.ttf",
    "cm[rbst]*[r-tb]10.ttf",
)
_HEBREW_TYPE = [chr(code) for code in range(0x5D0, 0x5EB)]
_LATIN_TYPE = list(string.ascii_lowercase + "eeeeaaaiiioonnrrsstt")


def mottle(rng: np.random.Generator, shape: tuple[int, ...], grain: float) -> np.ndarray:
    """Smooth noise of about unit size that varies over `grain` pixels."""
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC if grain > 8 else cv2.INTER_LINEAR)


def _white() -> np.ndarray:
    return np.full((SIDE, SIDE), 255, np.uint8)


def _stroke(canvas: np.ndarray, points: np.ndarray, tone: int, width: int, closed: bool = False) -> None:
    cv2.polylines(canvas, [np.rint(points * 8).astype(np.int32)], closed, (tone,), width, cv2.LINE_AA, 3)


def _wander(rng: np.random.Generator, start: np.ndarray, heading: float, length: float, bend: float) -> np.ndarray:
    headings = heading + np.cumsum(rng.normal(rng.normal(0, bend / 2), bend, 16))
    return np.vstack([start, start + np.cumsum(np.c_[np.cos(headings), np.sin(headings)], 0) * length / 16])


def _round(middle: np.ndarray, radii: np.ndarray | float, count: int = 60) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return middle + radii * np.c_[np.cos(angles), np.sin(angles)]


def _text(rng: np.random.Generator, letters: list[str], words: int) -> str:
    def word() -> str:
        if rng.random() < 0.12:
            return str(rng.integers(3000)) + rng.choice(list(".,:  "))
        text = "".join(rng.choice(letters, rng.integers(2, 10)))
        return text.capitalize() if rng.random() < 0.25 else text

    return " ".join(word() for _ in range(words))


def print_block(rng: np.random.Generator, paragraph: bool = False) -> np.ndarray:
    """A caption, or a paragraph of type."""
    fonts = sorted({file for pattern in _TYPEFACES for file in _FONTS.glob(pattern)})
    hebrew, size = rng.random() < 0.1, int(np.exp(rng.uniform(np.log(14), np.log(52))))
    font = ImageFont.truetype(_FONTS / "DejaVuSans.ttf" if hebrew else fonts[rng.integers(len(fonts))], size)
    image, tone, capitals = Image.new("L", (SIDE, SIDE), 255), int(rng.integers(90)), rng.random() < 0.15
    tops = np.arange(0, SIDE - 1.3 * size, size * rng.uniform(1.15, 1.8))
    for top in tops if paragraph or rng.random() < 0.5 else tops[len(tops) // 2 :][: rng.integers(1, 3)]:
        text = _text(rng, _HEBREW_TYPE if hebrew else _LATIN_TYPE, 14)
        ImageDraw.Draw(image).text((0, top), text.upper() if capitals else text, tone, font)
    return np.asarray(image)


def stamp(rng: np.random.Generator) -> np.ndarray:
    """A library's round stamp, unevenly inked."""
    middle, radius = np.full(2, SIDE / 2), rng.uniform(60, 170)
    canvas = cv2.warpPolar(
        np.tile(cv2.rotate(print_block(rng, paragraph=True), cv2.ROTATE_90_CLOCKWISE), (2, 1))[:, -int(radius) :],
        (SIDE, SIDE),
        middle.tolist(),
        radius,
        cv2.WARP_INVERSE_MAP | cv2.WARP_FILL_OUTLIERS | cv2.INTER_LINEAR,
    )
    distance = np.hypot(*(np.indices(canvas.shape) - SIDE / 2))
    canvas = np.where(distance < 0.6 * radius, drawing(rng), np.where(distance < radius - 2, canvas, 255))
    for share in (1, 0.6):
        _stroke(canvas, _round(middle, share * radius), 40, int(rng.integers(1, 5)), True)
    inked = (0.7 + 0.25 * mottle(rng, canvas.shape, 30)).clip(0, 1)
    return (255 - (255 - canvas) * inked).astype(np.uint8)


def ruler(rng: np.random.Generator) -> np.ndarray:
    """A scale with its ticks and numbers, a chequered bar, or the stitches of a seam."""
    canvas, step, top, kind = _white(), rng.uniform(4, 14), SIDE // 2, rng.integers(3)
    for tick, x in enumerate(np.arange(0, SIDE, step)):
        if kind == 0:
            length = step * (3.5 if tick % 10 == 0 else 2.6 if tick % 5 == 0 else 1.8)
            _stroke(canvas, np.array([[x, top], [x, top + length]]), 20, 1 + int(step > 9))
            if tick % 10 == 0:
                place = (int(x - step), int(top + 6 * step))
                cv2.putText(canvas, str(tick // 10), place, cv2.FONT_HERSHEY_SIMPLEX, step / 10, (20,), 2)
        elif kind == 1 and tick % 6 == 0:
            canvas[top : int(top + 5 * step), int(x) : int(x + 6 * step)] = rng.integers(255)
        elif kind == 2 and tick % 2 == 0:
            _stroke(canvas, np.array([[x, top], [x + step, top + 1.5 * step]]) + rng.normal(0, 1.5, (2, 2)), 60, 3)
    return canvas


def _leaf(rng: np.random.Generator, length: float) -> tuple[np.ndarray, list[np.ndarray]]:
    """The outline and the veins of a leaf or petal that points along x."""
    along = np.linspace(0, 1, 40)
    teeth = 1 + rng.choice([0, 0.2, 0.5]) * np.abs(np.sin(along * rng.uniform(10, 40)))
    half = np.c_[along, np.sin(np.pi * along) ** 0.8 * rng.uniform(0.12, 0.45) * teeth] * length
    ribs = half[4 : -4 : rng.integers(2, 7)] if rng.random() < 0.5 else []
    veins = [np.array([(x, -y), (x - y / 2, 0), (x, y)]) for x, y in ribs]
    return np.vstack([half, half[::-1] * (1, -1)]), [np.array([[0, 0], [length, 0]]), *veins]


def plant(rng: np.random.Generator) -> np.ndarray:
    """Stems and roots with rows of leaves, outlined with a pen and washed with colour."""
    canvas, tone, wash, pen = _white(), int(rng.integers(20, 140)), int(rng.integers(60, 256)), int(rng.integers(1, 3))
    size = np.exp(rng.uniform(np.log(14), np.log(150)))
    outline, veins = _leaf(rng, size)
    for _ in range(rng.integers(2, 9)):
        stem = _wander(rng, rng.uniform(0.2, 0.8, 2) * SIDE, rng.uniform(0, 7), rng.uniform(100, 400), 0.12)
        for offset in (0, rng.uniform(0, 7)):
            _stroke(canvas, stem + offset, tone, pen)
        for place in stem[:: max(1, int(size / 25))] if rng.random() < 0.8 else ():
            angle = rng.uniform(0, 7)
            turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) * rng.uniform(0.7, 1.2)
            cv2.fillPoly(canvas, [(outline @ turn + place).astype(np.int32)], (wash,), cv2.LINE_AA)
            for points in (outline, *veins):
                _stroke(canvas, points @ turn + place, tone, pen)
    brushed = 1 + rng.uniform(0, 0.3) * mottle(rng, canvas.shape, rng.uniform(3, 12))
    return (255 - (255 - canvas) * brushed).clip(0, 255).astype(np.uint8)


def drawing(rng: np.random.Generator) -> np.ndarray:
    """Pen work: scrolls, rings, stars, hatching, scalloped borders, staves and washes."""
    canvas, tone, pen = _white(), int(rng.integers(10, 130)), int(rng.integers(1, 4))
    for _ in range(rng.integers(3, 22)):
        place, size, kind = rng.uniform(0.1, 0.9, 2) * SIDE, np.exp(rng.uniform(2, 5.2)), rng.integers(7)
        path = _wander(rng, place, rng.uniform(0, 7), 2 * size, rng.choice([0.02, 0.2, 0.6]))
        if kind == 0:
            for radius in size * rng.uniform(0.5, 1, rng.integers(1, 4)):
                _stroke(canvas, _round(place, radius), tone, pen, True)
        elif kind == 1:
            _stroke(canvas, _round(place, np.tile([[1], [0.4]], (7, 1)) * min(size, 25), 14), tone, pen, True)
        elif kind == 2:
            for shift in np.arange(rng.integers(4, 16))[:, None] * rng.normal(0, 5, 2):
                _stroke(canvas, path + shift, tone, 1)
        elif kind == 3:
            for point in path:
                _stroke(canvas, _round(point, size / 16, 12)[: 7 if size > 60 else 12], tone, pen)
        elif kind == 4:
            cv2.fillPoly(canvas, [path.astype(np.int32)], (int(rng.integers(30, 220)),), cv2.LINE_AA)
        _stroke(canvas, path, tone, pen)
    return canvas


def damage(rng: np.random.Generator) -> np.ndarray:
    """Cracks, specks, worm holes and the grain of skin or papyrus."""
    canvas = _white()
    for _ in range(rng.integers(8)):
        crack = _wander(rng, rng.uniform(0, SIDE, 2), rng.uniform(0, 7), rng.uniform(40, 500), 0.25)
        _stroke(canvas, crack + rng.normal(0, 2, crack.shape), int(rng.integers(40, 200)), int(rng.integers(1, 4)))
    fibres = cv2.resize(mottle(rng, (SIDE, SIDE // rng.choice([1, 1, 8])), rng.uniform(2, 9)), canvas.shape)
    specks = (fibres + 0.5 * mottle(rng, canvas.shape, 70) - rng.uniform(0.8, 2.6)).clip(0, 1)
    return (canvas * (1 - specks * rng.uniform(0.2, 0.9))).astype(np.uint8)


KINDS = {print_block: 0.27, plant: 0.22, drawing: 0.2, damage: 0.17, ruler: 0.08, stamp: 0.06}


def generated_clutter(seed: int) -> np.ndarray:
    rng = np.random.default_rng([16, seed])
    return list(KINDS)[rng.choice(len(KINDS), p=list(KINDS.values()))](rng)
