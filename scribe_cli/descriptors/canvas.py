"""Crops of many sizes brought onto canvases of one."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..page import Character

SIDE = 32
_RADIUS = 0.256  # of gyration, as a share of the side


def canvases(inks: Sequence[np.ndarray], side: int = SIDE) -> np.ndarray:
    """N x side x side, with ink near 1. Each character is centred, sized and toned by its own ink alone."""
    out = np.zeros((len(inks), side, side), np.uint8)
    middle, move = (side - 1) / 2, np.zeros((2, 3))
    for ink, canvas in zip(inks, out, strict=True):
        m = cv2.moments(ink)
        if not m["m00"]:
            continue
        scale = _RADIUS * side / max((m["mu20"] + m["mu02"]) / m["m00"], 9) ** 0.5
        x, y = m["m10"] / m["m00"], m["m01"] / m["m00"]
        if scale <= 0.7:
            ink = cv2.GaussianBlur(cv2.copyMakeBorder(ink, 0, 2, 0, 2, cv2.BORDER_CONSTANT), (0, 0), 0.4 / scale)
        move[0, 0], move[1, 1], move[0, 2], move[1, 2] = scale, scale, middle - scale * x, middle - scale * y
        cv2.warpAffine(ink, move, (side, side), canvas)
    flat = out.reshape(len(inks), side * side).astype(np.float32)
    tone = np.einsum("nk,nk,nk->n", flat, flat, flat) / (np.vecdot(flat, flat) + 1)
    flat /= np.maximum(tone, 1)[:, None]
    return flat.reshape(out.shape)


def compose(characters: Sequence[Character]) -> tuple[np.ndarray, tuple[int, int]]:
    """Characters of one line put back together, and the corner of the result in that line."""
    left, top = (min(c.origin[axis] for c in characters) for axis in (0, 1))
    right, bottom = (max(c.origin[axis] + c.ink.shape[1 - axis] for c in characters) for axis in (0, 1))
    ink = np.zeros((bottom - top, right - left), np.uint8)
    for c in characters:
        patch = ink[c.origin[1] - top :, c.origin[0] - left :][: c.ink.shape[0], : c.ink.shape[1]]
        np.maximum(patch, c.ink, out=patch)
    return ink, (left, top)


def letterbox(ink: np.ndarray, height: int, width: int) -> np.ndarray:
    """The ink as large as fits, undistorted, in the middle of a blank image."""
    scale = min(height / ink.shape[0], width / ink.shape[1])
    size = max(1, int(ink.shape[1] * scale)), max(1, int(ink.shape[0] * scale))
    fitted = cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    top, left = (height - size[1]) // 2, (width - size[0]) // 2
    return np.pad(fitted, ((top, height - size[1] - top), (left, width - size[0] - left)))
