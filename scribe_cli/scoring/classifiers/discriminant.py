"""One shrinkage linear discriminant for each letter. Rare letters lean on the model pooled over all."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from ...numerics import class_means, shrunk_covariance
from ...validation import Count, Share
from ..features import Described, Descriptor, widen
from ..reimaging import ENLARGED
from ..training_set import Arrays, Classifier, TrainingSet, Unit, by_kind

_REIMAGING = 20  # a whole page shares its photograph's shift, so that counts for many times one character's scatter
_SCALE_DAMPING = 2000


class Discriminant(Classifier, frozen=True, tag="discriminant"):
    """The pooled model counts as `pooled_mean` samples of each letter and hand, `pooled_scatter` of each letter.

    `joined` are further features, used when most references are in a joined script.
    """

    joined: Annotated[tuple[Descriptor, ...], Meta(max_length=4)] = ()
    shrinkage: Share = 0.1
    pooled_mean: Count = 20
    pooled_scatter: Count = 1000

    def fit(self, training: TrainingSet) -> Arrays:
        from scipy.linalg import cho_factor, cho_solve

        rows, hand, hands, kinds = training.features, training.hand, training.hands, len(training.kind_names)
        shifts = training.reimaging.shifts(rows, training.descriptors)
        joined = bool(self.joined and np.mean([s.described.page.script.joined for s in training.specimens]) > 0.5)
        if joined:
            further = training.gather(lambda described: described.further(self.joined))
            rows, shifts = np.c_[rows, further], np.dstack([shifts, training.reimaging.shifts(further, self.joined)])
        centres = class_means(rows, training.kinds, kinds)
        rows -= centres[training.kinds]
        habits = class_means(rows, hand, hands, prior_rows=1)
        means, scatters = np.tile(habits, (kinds, 1, 1)), {}
        for kind, which in by_kind(training.kinds):
            own = rows[which] - habits[hand[which]]
            departures = class_means(own, hand[which], hands, self.pooled_mean)
            means[kind] += departures
            own -= departures[hand[which]]
            scatters[kind] = own.T @ own, len(which)
        total = np.sum([scatter for scatter, _ in scatters.values()], axis=0)
        pooled = total / len(rows)
        ridge = shrunk_covariance(total, len(rows), self.shrinkage) - pooled
        # Each letter's shift is known only roughly, so features that follow the scale are also damped one by one.
        # In a joined script those are the ones that tell the hands apart.
        if not joined:
            ridge += _SCALE_DAMPING * np.diag(np.square(shifts[:, ENLARGED].mean(0)))
        weights, bias = np.zeros((kinds, rows.shape[1], hands), np.float32), np.zeros((kinds, hands), np.float32)
        for kind, (scatter, count) in scatters.items():
            covariance = (scatter + self.pooled_scatter * pooled) / (count + self.pooled_scatter) + ridge
            covariance += _REIMAGING * shifts[kind].T @ shifts[kind]
            weights[kind] = cho_solve(cho_factor(covariance, check_finite=False), means[kind].T)
            bias[kind] = -((centres[kind] + means[kind] / 2) * weights[kind].T).sum(1)
        return {"weights": weights, "bias": bias, "joined": np.array(joined)}

    def embed(self, arrays: Arrays, described: Described, unit: Unit, device: str) -> np.ndarray:
        rows = described.recipe
        return widen(np.c_[rows, described.further(self.joined)] if arrays.get("joined") else rows)

    def logits(self, arrays: Arrays, described: Described, kinds: np.ndarray, unit: Unit, device: str) -> np.ndarray:
        rows, logits = self.embed(arrays, described, unit, device), arrays["bias"][kinds]
        for kind, which in by_kind(kinds):
            logits[which] += rows[which] @ arrays["weights"][kind]
        return logits
