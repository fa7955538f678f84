"""The claimed hand against the nearest hand that was enrolled with it.

The *margin* is the log of the claim's vote over its best rival's, with the line style's say added. Under a true
claim it is taken to be normal, with the mean m that held-out references showed and the variance

    v(n) = page_variance + character_variance / n

for n characters. Under a false claim it is the mirror image. The ratio of the two densities is exp(2 m margin / v).
"""

from dataclasses import dataclass

import numpy as np

from .conventions import CHOSEN


@dataclass(frozen=True)
class Rivalry:
    """`per_page` is page_variance / 2m and `per_character` is character_variance / 2m."""

    per_page: float
    per_character: float

    def log10_lr(self, margin: np.ndarray, characters: np.ndarray) -> np.ndarray:
        return margin / (self.per_page + self.per_character / characters) / np.log(10)

    @staticmethod
    def through(sizes: np.ndarray, slopes: np.ndarray) -> "Rivalry":
        """From the natural log ratio for each unit of margin at several numbers of characters, smallest first."""
        costs = 1 / np.maximum(slopes, 1e-6)
        per_character = max(0.0, (costs[0] - costs[-1]) / (1 / sizes[0] - 1 / sizes[-1])) if len(sizes) > 1 else 0.0
        # Nothing shows that more text than a page goes on helping, so the last slope is not passed by much.
        return Rivalry(
            float(max(costs[-1] - per_character / sizes[-1], CHOSEN.page_variance_share * costs[-1])),
            float(per_character),
        )


INDISTINGUISHABLE = Rivalry(1e6, 0)
"""Every margin has a ratio of 1 against the rival, so that no claim can be supported."""


@dataclass(frozen=True, eq=False)
class HeldOutMargins:
    """A held-out page's margin for its own hand, and each of its lines' with their numbers of characters."""

    page: float
    lines: np.ndarray
    characters: np.ndarray


def learn_rivalry(pages: list[HeldOutMargins]) -> Rivalry:
    margins = np.array([page.page for page in pages])
    sizes = np.array([page.characters.sum() for page in pages])
    scatter = sum(float(page.characters @ (page.lines - page.page) ** 2) for page in pages)
    freedom = sum(len(page.lines) - 1 for page in pages)
    mean = float(margins.mean())
    prior_variance = (CHOSEN.prior_margin_spread * mean) ** 2
    total = (np.square(margins - mean).sum() + CHOSEN.prior_pages * prior_variance) / (
        len(pages) - 1 + CHOSEN.prior_pages
    )
    total = max(total, CHOSEN.least_margin_spread**2)
    # Pages of one line cannot show how much of their spread is chance, so all of it is put down to that.
    character_variance = scatter / freedom if freedom else total * float(np.median(sizes))
    # The mean is taken one standard error low, so that hands that barely differ get no say from luck.
    cautious_mean = mean - np.sqrt(total / len(pages))
    if cautious_mean <= 0:
        return INDISTINGUISHABLE
    page_variance = max(total - character_variance * float(np.mean(1 / sizes)), CHOSEN.page_variance_share * total)
    return Rivalry(float(page_variance / (2 * cautious_mean)), float(character_variance / (2 * cautious_mean)))


def learn_style_weight(log_shares: np.ndarray, style_votes: np.ndarray, hand: np.ndarray, amounts: np.ndarray) -> float:
    """The say of the line style beside the letters, from held-out lines x rivals of each, and who wrote each line.

    It is b / a in the multinomial regression softmax(a log_shares + b style_votes), with every hand counting alike.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    streams = np.array([log_shares, style_votes])
    streams -= streams.mean(2, keepdims=True)
    scales = streams.std((1, 2)) + 1e-9
    streams /= scales[:, None, None]
    weights = amounts / np.bincount(hand, amounts)[hand] / len(set(hand.tolist()))

    def loss(both: np.ndarray) -> float:
        own = log_softmax(np.tensordot(both, streams, 1), axis=1)[np.arange(len(hand)), hand]
        return float(-weights @ own + CHOSEN.weight_penalty * (both @ both) / len(hand))

    letters, style = (
        minimize(loss, np.ones(2), method="L-BFGS-B", bounds=[(CHOSEN.least_letter_weight, None), (0, None)]).x / scales
    )
    return float(style / letters)
