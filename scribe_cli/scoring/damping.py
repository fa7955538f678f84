"""Damping of the directions in which vectors of writing commonly vary, so that what is particular to a hand is left.

It is a partial whitening (Jégou and Chum, 2012) in which the variation within a hand counts for more, as in the
within-class covariance normalisation of speaker verification (Hatch and others, 2006).
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Damping:
    """`axes` is directions x values. A vector, less `mean`, loses one of the `shares` of its extent along each."""

    mean: np.ndarray
    axes: np.ndarray
    shares: np.ndarray

    def applied(self, vectors: np.ndarray) -> np.ndarray:
        centred = vectors - self.mean
        return centred - (centred @ self.axes.T * self.shares) @ self.axes

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The axes are kept in 8 bits, since they are most of a shipped model's size."""
        scales = np.abs(self.axes).max(1) / np.iinfo(np.int8).max
        axes = np.rint(self.axes / scales[:, None]).astype(np.int8)
        return {"mean": self.mean, "axes": axes, "axis_scales": scales, "damping": self.shares}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, np.ndarray]) -> "Damping":
        return cls(stored["mean"], stored["axes"] * stored["axis_scales"][:, None], stored["damping"])
