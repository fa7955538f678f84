"""The claimed hand against the nearest hand that was enrolled with it.

The *lead* is the log of the claim's vote over its best rival's, with the line style's say added. Under a true
claim it is taken to be normal, with the mean m that held-out references showed and the variance

    v(n) = page_variance + character_variance / n

for n characters. Under a false claim it is the mirror image. The ratio of the two densities is exp(2 m lead / v).
"""

from dataclasses import dataclass

import numpy as np

from .conventions import CHOSEN


@dataclass(frozen=True)
class Rivalry:
    """`per_page` is page_variance / 2m and `per_character` is character_variance / 2m."""

    per_page: float
    per_character: float

    def log10_lr(self, lead: np.ndarray, characters: np.ndarray) -> np.ndarray:
        """The ratio for a claim against its nearest enrolled rival, from its lead in so many characters."""
        return lead / (self.per_page + self.per_character / characters) / np.log(10)


INDISTINGUISHABLE = Rivalry(1e6, 0)
"""Every lead has a ratio of 1 against the rival, so that no claim can be supported."""


@dataclass(frozen=True, eq=False)
class HeldOutLeads:
    """A held-out page's lead for its own hand, and each of its lines' with their numbers of characters."""

    page: float
    lines: np.ndarray
    characters: np.ndarray


def fit_rivalry(pages: list[HeldOutLeads]) -> Rivalry:
    """Estimate m and the two variances by the method of moments."""
    page_leads = np.array([page.page for page in pages])
    page_sizes = np.array([page.characters.sum() for page in pages])
    mean = float(page_leads.mean())

    prior_variance = (CHOSEN.prior_lead_spread * mean) ** 2
    squares_between_pages = np.square(page_leads - mean).sum() + CHOSEN.prior_pages * prior_variance
    total_variance = squares_between_pages / (len(pages) - 1 + CHOSEN.prior_pages)
    total_variance = max(total_variance, CHOSEN.least_lead_spread**2)

    squares_within_pages = sum(float(page.characters @ (page.lines - page.page) ** 2) for page in pages)
    if degrees_of_freedom := sum(len(page.lines) - 1 for page in pages):
        character_variance = squares_within_pages / degrees_of_freedom
    else:
        # Pages of one line cannot show how much of their spread is chance, so all of it is put down to that.
        character_variance = total_variance * float(np.median(page_sizes))
    by_chance = character_variance * float(np.mean(1 / page_sizes))
    page_variance = max(total_variance - by_chance, CHOSEN.page_variance_share * total_variance)

    # The mean is taken one standard error low, so that hands that barely differ get no say from luck.
    cautious_mean = mean - np.sqrt(total_variance / len(pages))
    if cautious_mean <= 0:
        return INDISTINGUISHABLE
    return Rivalry(float(page_variance / (2 * cautious_mean)), float(character_variance / (2 * cautious_mean)))


def fit_style_weight(
    log_votes: np.ndarray, style_log_odds: np.ndarray, hand: np.ndarray, characters: np.ndarray
) -> float:
    """The say of the line style beside the letters: b / a in the regression softmax(a log_votes + b style_log_odds).

    Both are held-out lines x hands. `hand` is who wrote each line, and a line counts by its number of `characters`,
    with every hand counting alike.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    predictors = np.array([log_votes, style_log_odds])
    predictors -= predictors.mean(2, keepdims=True)
    scales = predictors.std((1, 2)) + 1e-9
    predictors /= scales[:, None, None]
    line_weights = characters / np.bincount(hand, characters)[hand] / len(set(hand.tolist()))

    def loss(coefficients: np.ndarray) -> float:
        log_probabilities = log_softmax(np.tensordot(coefficients, predictors, 1), axis=1)
        of_true_hand = log_probabilities[np.arange(len(hand)), hand]
        return float(-line_weights @ of_true_hand + CHOSEN.weight_penalty * (coefficients @ coefficients) / len(hand))

    bounds = [(CHOSEN.least_letter_weight, None), (0, None)]
    of_letters, of_style = minimize(loss, np.ones(2), method="L-BFGS-B", bounds=bounds).x / scales
    return float(of_style / of_letters)
