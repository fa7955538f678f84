"""Crops of many sizes brought onto canvases of one."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..page import Character

SIDE = 32
_RADIUS = 8.2  # of gyration, on the canvas


def canvases(inks: Sequence[np.ndarray]) -> np.ndarray:
    """N x SIDE x SIDE, with ink near 1. Each character is centred, sized and toned by its own ink alone."""
    out = np.zeros((len(inks), SIDE, SIDE), np.uint8)
    middle = (SIDE - 1) / 2
    for ink, canvas in zip(inks, out, strict=True):
        m = cv2.moments(ink)
        if not m["m00"]:
            continue
        scale = _RADIUS / max(((m["mu20"] + m["mu02"]) / m["m00"]) ** 0.5, 3)
        x, y = m["m10"] / m["m00"], m["m01"] / m["m00"]
        source = ink if scale > 0.7 else cv2.GaussianBlur(np.pad(ink, ((0, 2), (0, 2))), (0, 0), 0.4 / scale)
        move = np.array([[scale, 0, middle - scale * x], [0, scale, middle - scale * y]])
        cv2.warpAffine(source, move, (SIDE, SIDE), canvas)
    flat = out.reshape(len(inks), SIDE * SIDE).astype(np.float32)
    square = flat * flat
    tone = np.einsum("ij,ij->i", square, flat) / (square.sum(1) + 1)
    return (flat / np.maximum(tone, 1)[:, None]).reshape(out.shape)


def compose(characters: Sequence[Character]) -> tuple[np.ndarray, tuple[int, int]]:
    """Characters of one line put back together, and the corner of the result in that line."""
    left, top = (min(c.origin[axis] for c in characters) for axis in (0, 1))
    right, bottom = (max(c.origin[axis] + c.ink.shape[1 - axis] for c in characters) for axis in (0, 1))
    ink = np.zeros((bottom - top, right - left), np.uint8)
    for c in characters:
        patch = ink[c.origin[1] - top :, c.origin[0] - left :][: c.ink.shape[0], : c.ink.shape[1]]
        np.maximum(patch, c.ink, out=patch)
    return ink, (left, top)
