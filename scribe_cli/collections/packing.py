"""A Signature in about 8 kB, for an index; and its sketch, by which a search finds the likely pages quickly.

The long vectors are rounded to steps of a fixed share of their own spread, and the steps are Huffman-coded. Rounding
adds an error that is independent of the other page, so in a product of thousands of terms it nearly cancels.
"""

import zlib

import numpy as np

from ..decision.distances import DepartureSums
from ..numerics import unit_length
from ..scoring.conditions import CONDITION_NAMES, conditions_from
from ..scoring.letter_style import letter_damping, letter_style
from .signatures import Signature

_STEP = 0.35
"""In root mean squares. It takes under four bits a value, and adds 1% to a vector's variance."""
_MIRRORED_STEP = 2.0
"""The mirror image's style only has to show a mirror image, for which under two bits a value are enough."""

_SKETCHES_AT_ONCE = 1000
"""So many stay in the processor's cache."""

_STYLE_WIDTH = 5120
_SHAPES, _DIMENSIONS = 84, 96
_EMBEDDING_WIDTH = 128
_EXACT = np.dtype(
    [
        ("conditions", "<f8", len(CONDITION_NAMES)),
        ("words", "<u4"),
        ("embedding", "<f2", _EMBEDDING_WIDTH),
        ("counts", "<u4", _SHAPES),
        ("lengths", "<f4", _SHAPES),  # Of each shape's sum of departures.
    ]
)
_STEPS = np.dtype([("departures", "i1", (_SHAPES, _DIMENSIONS)), ("style", "i1", _STYLE_WIDTH)])
_WHOLE = np.dtype([("exact", _EXACT), ("steps", _STEPS), ("mirrored", "i1", _STYLE_WIDTH)])


def _in_steps(vectors: np.ndarray, step: float) -> np.ndarray:
    """The direction of each vector along the last axis, in whole steps."""
    most = np.iinfo(np.int8).max
    return np.rint(unit_length(vectors) * np.sqrt(vectors.shape[-1]) / step).clip(-most, most)


def packed(signature: Signature) -> bytes:
    whole, sums = np.zeros((), _WHOLE), signature.departure_sums.sums
    exact = whole["exact"]
    exact["conditions"] = [signature.conditions[name] for name in CONDITION_NAMES]
    exact["words"] = signature.words
    exact["embedding"] = signature.embedding
    exact["counts"] = signature.departure_sums.counts
    exact["lengths"] = np.linalg.norm(sums, axis=-1)
    whole["steps"]["departures"] = _in_steps(sums, _STEP)
    whole["steps"]["style"] = _in_steps(signature.style, _STEP)
    whole["mirrored"] = _in_steps(signature.mirrored, _MIRRORED_STEP)
    # The three parts have unlike values, so each is given a code of its own by ending a block.
    coder = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    blocks = [coder.compress(whole[part].tobytes()) + coder.flush(zlib.Z_BLOCK) for part in _WHOLE.names or ()]
    return b"".join(blocks) + coder.flush()


def unpacked(stored: list[bytes]) -> Signature:
    """A stack of the signatures that `packed` stored. Anything else is a ValueError."""
    whole = np.empty(len(stored), _WHOLE)
    for number, one in enumerate(stored):
        try:
            (whole[number],) = np.frombuffer(zlib.decompressobj().decompress(one, _WHOLE.itemsize + 1), _WHOLE)
        except (zlib.error, TypeError) as error:
            raise ValueError(error) from error
    exact, counts = whole["exact"], whole["exact"]["counts"].astype(np.float32)
    sums = unit_length(whole["steps"]["departures"].astype(np.float32)) * exact["lengths"][..., None]
    return Signature(
        departure_sums=DepartureSums(sums, counts),
        letter_style=letter_style(sums, counts, letter_damping()),
        embedding=exact["embedding"].astype(np.float32),
        style=unit_length(whole["steps"]["style"].astype(np.float32)),
        mirrored=unit_length(whole["mirrored"].astype(np.float32)),
        conditions=conditions_from(**dict(zip(CONDITION_NAMES, exact["conditions"].T, strict=True))),
        characters=counts.sum(1).astype(int),
        words=exact["words"].astype(int),
    )


def sketch(style: np.ndarray) -> bytes:
    """The signs of a line style. The share that two have in common grows with their cosine (Charikar, 2002)."""
    return np.packbits(style > 0).tobytes()


def differing_signs(sketches: np.ndarray, one: bytes) -> np.ndarray:
    """For each row of `sketches`, in words of 64 signs, the number of signs that are not those of `one`."""
    words = np.frombuffer(one, "<u8")
    parts = np.array_split(sketches, 1 + len(sketches) // _SKETCHES_AT_ONCE)
    return np.concatenate([np.bitwise_count(part ^ words).sum(1, dtype=np.uint16) for part in parts])
