"""Damping of the directions in which vectors of writing commonly vary, so that what is particular to a hand is left.

It is a partial whitening (Jégou and Chum, 2012) in which the variation within a hand counts for more, as in the
within-class covariance normalisation of speaker verification (Hatch and others, 2006).
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np


def unit_length(rows: np.ndarray) -> np.ndarray:
    return rows / (np.sqrt(np.vecdot(rows, rows))[..., None] + 1e-9)


@dataclass(frozen=True, eq=False)
class Damping:
    """A vector, less `mean`, loses one of the `shares` of its extent along each of the `axes` (directions x values)."""

    mean: np.ndarray
    axes: np.ndarray
    shares: np.ndarray

    def applied(self, vectors: np.ndarray) -> np.ndarray:
        centred = vectors - self.mean
        return centred - (centred @ self.axes.T * self.shares) @ self.axes

    def as_stored(self) -> dict[str, np.ndarray]:
        """With the axes in 8 bits."""
        scales = np.abs(self.axes).max(1) / np.iinfo(np.int8).max
        axes = np.rint(self.axes / scales[:, None]).astype(np.int8)
        return {"mean": self.mean, "axes": axes, "axis_scales": scales, "damping": self.shares}

    @classmethod
    def from_stored(cls, stored: Mapping[str, np.ndarray]) -> "Damping":
        return cls(stored["mean"], stored["axes"] * stored["axis_scales"][:, None], stored["damping"])
