"""How much each variant of each character looks like each sign, by templates that are learnt from the page itself.

A sign's template is the mean of the features of the characters that are paired with it. All templates share one
covariance. The errors are taken to follow Student's t, since under a Gaussian a stained letter is so far from every
template that it counts against its own.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .variants import Variants

_FOLDS = 5  # every fifth line is judged by templates from the other four fifths
_LEAST_EXAMPLE_LOG_ODDS = -1.5  # a character that looked less like its sign in the last round shapes no template
_IMPOSSIBLE = -50.0  # log odds of a variant that is not allowed: far below the cost of any way round it

_DEGREES_OF_FREEDOM = 10  # of Student's t: the fewer, the more wear a template forgives
_RIDGE = 0.02  # added to the diagonal of each scatter matrix, so that one from few examples can be inverted
_MEAN_PRIOR = 1.0  # a template is drawn towards the page's mean, as if by so many more examples
_TRUST_PRIOR = 2.0  # a template of so many examples has its log odds halved, and one of none says nothing
# The log odds are scaled down and then held between these limits, so that no one character decides a line.
_LOG_ODDS_SCALE = 0.5
_LOWEST_LOG_ODDS = -3.5
_HIGHEST_LOG_ODDS = 3

# Templates forgive so much that a minim could pass for an m, so an unusual width costs extra. A width error is the
# size of the natural log of a width over the sign's usual one.
_FREE_WIDTH_ERROR = 0.3  # costs nothing: a factor of 1.35
_MOST_CHARGED_WIDTH_ERROR = 0.6  # beyond the free part; after that the cost stops rising
_WIDTH_ERROR_COST = 4  # log odds for each unit


class PairedCharacters(NamedTuple):
    """The characters that an alignment paired with signs. Each attribute has an integer for each of them.

    Attributes:
        variant: Its `CutVariant`.
        character: Its index in the page.
        sign: Its sign's index in the alphabet.
    """

    variant: np.ndarray
    character: np.ndarray
    sign: np.ndarray


@dataclass(frozen=True, eq=False)
class SignFit:
    """How well each variant of each character fits each sign. Each attribute is variants x characters x signs.

    Attributes:
        log_odds: That it shows this sign, against writing at large. The lattice adds these up.
        relative_log_odds: That it shows this sign, against a sign drawn at random from the text. Wear lowers a
            character's odds for all signs alike, so it leaves these as they are, and labels are judged by them.
        width_error: The size of the natural log of its width over the sign's usual width, or 0 if that is unknown.
    """

    log_odds: np.ndarray
    relative_log_odds: np.ndarray
    width_error: np.ndarray


def fit_without_templates(variants: Variants, sign_count: int) -> SignFit:
    """The fit before anything is learnt: each allowed variant suits every sign alike."""
    zeros = np.zeros((*variants.allowed.shape, sign_count), np.float32)
    log_odds = np.where(variants.allowed[..., None], zeros, _IMPOSSIBLE)
    return SignFit(log_odds, relative_log_odds=zeros, width_error=zeros)


def fit_by_templates(
    variants: Variants, paired: PairedCharacters, last_fit: SignFit, line_indices: np.ndarray, sign_shares: np.ndarray
) -> SignFit:
    """The fit under templates that are learnt from the `paired` characters.

    `last_fit` is the one by which they were paired. `line_indices` has the line of each character of the page, and
    `sign_shares` each sign's share of the text. No line is judged by templates that it helped to make.
    """
    sign_count = len(sign_shares)
    folds = line_indices % _FOLDS
    plausible = last_fit.log_odds[paired.variant, paired.character, paired.sign] > _LEAST_EXAMPLE_LOG_ODDS
    log_odds = np.empty_like(last_fit.log_odds)
    for fold in np.unique(folds):
        teaches = plausible & (folds[paired.character] != fold)
        examples = variants.features[paired.variant[teaches], paired.character[teaches]]
        held_out = variants.features[:, folds == fold]
        log_odds[:, folds == fold] = _template_log_odds(examples, paired.sign[teaches], sign_count, held_out)

    width_error = _width_errors(variants.log_widths, paired, sign_count)
    log_odds -= _WIDTH_ERROR_COST * (width_error - _FREE_WIDTH_ERROR).clip(0, _MOST_CHARGED_WIDTH_ERROR)
    relative_log_odds = log_odds - np.log(np.exp(log_odds) @ sign_shares)[..., None]
    log_odds[~variants.allowed] = _IMPOSSIBLE
    return SignFit(log_odds, relative_log_odds, width_error)


def _template_log_odds(examples: np.ndarray, signs: np.ndarray, sign_count: int, features: np.ndarray) -> np.ndarray:
    """... x signs: the log odds that `features` come from each sign's template, and not from writing at large.

    `examples` is N x features, and `signs` has the sign of each. Writing at large is one more Student's t, which is
    centred on the page's mean and has the covariance of all the examples together.
    """
    counts = np.bincount(signs, minlength=sign_count)
    templates = np.eye(sign_count, dtype=np.float32)[signs].T @ examples / (counts[:, None] + _MEAN_PRIOR)
    within_signs = _covariance(examples - templates[signs])
    at_large = _covariance(examples)

    # Both distances are squared Mahalanobis distances.
    whitening = _whitening(within_signs)
    points = features @ whitening
    centres = templates @ whitening
    to_template = np.square(points).sum(-1, keepdims=True) - 2 * points @ centres.T + np.square(centres).sum(1)
    to_page_mean = np.square(features @ _whitening(at_large)).sum(-1, keepdims=True)

    # This is the log of the ratio of the two densities.
    exponent = features.shape[-1] + _DEGREES_OF_FREEDOM
    nearness = exponent * np.log((_DEGREES_OF_FREEDOM + to_page_mean) / (_DEGREES_OF_FREEDOM + to_template))
    log_odds = (nearness + np.linalg.slogdet(at_large).logabsdet - np.linalg.slogdet(within_signs).logabsdet) / 2
    return np.clip(_LOG_ODDS_SCALE * log_odds, _LOWEST_LOG_ODDS, _HIGHEST_LOG_ODDS) * counts / (counts + _TRUST_PRIOR)


def _covariance(deviations: np.ndarray) -> np.ndarray:
    """The covariance of N x features deviations from a mean. It can be inverted even if there are none."""
    return (deviations.T @ deviations + _RIDGE * np.eye(deviations.shape[1])) / (len(deviations) + 1)


def _whitening(covariance: np.ndarray) -> np.ndarray:
    """The matrix whose product with rows of this covariance has the identity for its covariance."""
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


def _width_errors(log_widths: np.ndarray, paired: PairedCharacters, sign_count: int) -> np.ndarray:
    """`SignFit.width_error`. A sign's usual width is the geometric mean over the characters paired with it."""
    counts = np.bincount(paired.sign, minlength=sign_count)
    sums = np.bincount(paired.sign, weights=log_widths[paired.variant, paired.character], minlength=sign_count)
    return np.abs(log_widths[..., None] - sums / counts.clip(1)) * (counts > 0)
