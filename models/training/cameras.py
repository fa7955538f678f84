"""Other photographs of a page, drawn at random: from merely different to barely legible."""

import cv2
import numpy as np


def _blurred(grey: np.ndarray, letter_height: float, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(grey, (0, 0), letter_height * np.exp(rng.uniform(np.log(0.035), np.log(0.2))))


def _shaken(grey: np.ndarray, letter_height: float, rng: np.random.Generator) -> np.ndarray:
    reach, angle = letter_height * rng.uniform(0.08, 0.35), rng.uniform(0, np.pi)
    middle, end = int(reach) + 1, reach * np.array([np.cos(angle), np.sin(angle)])
    path = np.zeros((2 * middle + 1, 2 * middle + 1), np.uint8)
    cv2.line(path, *(np.rint(middle + side * end).astype(int).tolist() for side in (-1, 1)), 255, 1, cv2.LINE_AA)
    return cv2.filter2D(grey, -1, path.astype(np.float32) / path.sum())


def _bilevel(grey: np.ndarray, letter_height: float, rng: np.random.Generator) -> np.ndarray:
    """As microfilm or a photocopy, exposed too much or too little."""
    ground = cv2.blur(
        cv2.dilate(grey, np.ones((int(letter_height) + 1,) * 2, np.uint8)), (2 * int(letter_height) + 1,) * 2
    )
    flat = cv2.divide(grey, ground, scale=255)
    level = cv2.threshold(flat, 0, 255, cv2.THRESH_OTSU)[0]
    return np.where(flat > level * rng.uniform(0.85, 1.1), np.uint8(255), np.uint8(0))


def _small(grey: np.ndarray, letter_height: float, rng: np.random.Generator) -> np.ndarray:
    factor = min(0.8, rng.uniform(7, 15) / letter_height)
    return cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def _faint(grey: np.ndarray, letter_height: float, rng: np.random.Generator) -> np.ndarray:
    ground = float(np.median(grey[::8, ::8]))
    pale = ground + (grey - np.float32(ground)) * np.float32(rng.uniform(0.2, 0.6))
    return (pale + rng.standard_normal(grey.shape, np.float32) * rng.uniform(0, 4)).clip(0, 255).astype(np.uint8)


def _relit(grey: np.ndarray, letter_height: float, rng: np.random.Generator) -> np.ndarray:
    """A sound photograph by another camera: other lighting, sharpening, size and tilt."""
    lit = cv2.LUT(grey, (255 * (np.arange(256) / 255) ** np.exp(rng.uniform(-0.6, 0.6))).astype(np.uint8))
    sharpening = rng.uniform(0, 1.2)
    lit = cv2.addWeighted(lit, 1 + sharpening, cv2.GaussianBlur(lit, (0, 0), 0.08 * letter_height), -sharpening, 0)
    scale, stretch = rng.uniform(0.7, 1.1), np.exp(rng.normal(0, 0.03))
    return cv2.resize(lit, None, fx=scale * stretch, fy=scale / stretch, interpolation=cv2.INTER_AREA)


_CAMERAS = {_blurred: 0.25, _shaken: 0.15, _bilevel: 0.2, _small: 0.15, _faint: 0.1, _relit: 0.15}


def photographed_again(grey: np.ndarray, letter_height: float, rng: np.random.Generator) -> tuple[str, np.ndarray]:
    """The name of a fault, and the page with it. `letter_height` is the height of its letters in pixels."""
    camera = list(_CAMERAS)[rng.choice(len(_CAMERAS), p=list(_CAMERAS.values()))]
    copy = camera(grey, letter_height, rng)
    if camera is not _bilevel:
        stored = cv2.imencode(".jpg", copy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(35, 95))])[1]
        copy = cv2.imdecode(stored, cv2.IMREAD_GRAYSCALE)
    return camera.__name__.lstrip("_"), copy
