"""From votes and misfit to likelihood ratios, by what held-out pages showed and the amount of text.

Two tests each give a ratio, and the lower stands.

*Nearer*: the claimed hand's margin over its best rival. Under a true claim it is normal, with a mean
and spread measured for each amount of text; under a false one, the mirror image.

*Typical*: the log of the misfit. Under a true claim it is normal about the hand's held-out misfit.
Under a false one the writer is taken to be a close colleague, whose misfit is COLLEAGUE times that.
"""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from ..choices import Vote
from ..settings import Settings
from .scores import Scores, mean_misfit
from .voting import margins, vote_runs

SIZES = (6, 20, 60, 180, 540)
COLLEAGUE = 2.8
_LONE_COLLEAGUE = 2.5  # with one hand enrolled this is the only test that a colleague can fail, so it is stricter
_RESAMPLES = 24
_PRIOR_PAGES = 1.0
_SPREAD_PRIOR_PAGES = 6
_FEW_PAIRS = 60  # characters; below this, noise grows faster because few letters recur
_OUTLIERS = 2.0
_LN10 = np.log(10)


class Prior(Settings, frozen=True):
    """Misfit in the background's hands: its usual level, its spread from page to page in logs, and its noise.

    `stranger` is the misfit of the nearest twentieth of other hands' pages.
    """

    misfit: float
    stranger: float
    spread: float
    noise: float


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What one reference page showed when scored by a model that had not seen it.

    `margins` is votes x (SIZES, then the page) x (mean, mean square), NaN for sizes that it cannot fill.
    An `optimistic` page shares its group with pages that the model did see.
    """

    hand: int
    run: int
    characters: int
    margins: np.ndarray
    misfit: float
    noise: float
    optimistic: bool


def noise_variance(noise: np.ndarray | float, characters: np.ndarray) -> np.ndarray:
    return noise * (1 + _FEW_PAIRS / characters) / characters


def against_rival(
    found: np.ndarray,
    usual: np.ndarray | float,
    rival: np.ndarray | float,
    doubt: np.ndarray | float,
    noise: np.ndarray,
) -> np.ndarray:
    """The log10 ratio for a distance that is `usual` within a hand, and `rival` between two.

    `doubt` is the variance of its log from page to page, and `noise` its variance from sampling.
    """
    # The offset keeps noise, which is additive, from running the log off to minus infinity.
    offset = 2 * np.sqrt(noise)
    variance = (doubt * usual**2 + noise) / (usual + offset) ** 2
    shift = np.log((np.maximum(rival, usual) + offset) / (usual + offset))
    seen = np.log((found + offset).clip(0.2 * (usual + offset)) / (usual + offset))
    ratio = shift * (shift / 2 - seen) / variance / _LN10
    # Damage and another day's pen push a hand's own pages far off more often than a normal curve allows.
    return np.where(ratio < 0, ratio / _OUTLIERS, ratio)


def passages(count: int) -> list[np.ndarray]:
    """For each of SIZES, the passage of each character. The last of a page may be short."""
    return [np.arange(count) // size for size in SIZES]


def summarise(scores: Scores, misfits: list[np.ndarray], hand: int, run: int, optimistic: bool) -> HeldOut:
    """`misfits` are the page's, against its own hand, under each division of `passages`."""
    assert scores.misfit is not None
    whole = float(mean_misfit(scores.misfit, np.array([0]))[0, hand])
    table, noises = np.full((3, len(SIZES) + 1, 2), np.nan), []
    for column, size in enumerate([*SIZES, len(scores)]):
        full = len(scores) // size
        if not full:
            continue
        starts = np.arange(0, len(scores), size)
        tally = vote_runs(scores, starts)
        for row, vote in enumerate(get_args(Vote)):
            margin = margins(tally.by(vote))[:full, hand]
            table[row, column] = margin.mean(), np.square(margin).mean()
        if full >= 3 and size in SIZES[1:4]:
            departures = mean_misfit(misfits[column], starts)[:full, 0] - whole
            noises += list(np.square(departures[~np.isnan(departures)]) / noise_variance(1.0, np.array(size)))
    return HeldOut(hand, run, len(scores), table, whole, float(np.mean(noises)) if noises else np.nan, optimistic)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The first axis of all but `sizes` is the estimate, then its bootstrap resamples.

    `slope` is votes x sizes, the log ratio for each unit of margin. `misfit`, the `rival`'s,
    and `doubt`, the variance of their logs, have a value for each hand.
    """

    sizes: np.ndarray
    slope: np.ndarray
    misfit: np.ndarray
    rival: np.ndarray
    doubt: np.ndarray
    noise: np.ndarray

    def nearer(self, vote: Vote, margin: np.ndarray, characters: np.ndarray) -> np.ndarray:
        """Resamples x runs x hands, as log10 ratios."""
        slopes = self.slope[:, get_args(Vote).index(vote)]
        slope = np.array([np.interp(np.log(characters), np.log(self.sizes), each) for each in slopes])
        return slope[..., None] * margin / _LN10

    def typical(self, misfit: np.ndarray, characters: np.ndarray, parts: np.ndarray | int = 1) -> np.ndarray:
        """Resamples x runs x hands, as log10 ratios. The misfit may be a mean over `parts` judged apart."""
        noise = (noise_variance(self.noise[:, None], characters / parts) / parts)[..., None]
        return against_rival(misfit, self.misfit[:, None], self.rival[:, None], self.doubt[:, None], noise)


def _slopes(pages: list[HeldOut], columns: np.ndarray) -> np.ndarray:
    table = np.array([page.margins for page in pages])[:, :, columns]
    known = ~np.isnan(table[..., 0])
    count = known.sum(0).clip(1)
    mean, square = np.moveaxis(np.nansum(table, 0) / count[..., None], -1, 0)
    # Few pages understate the spread, and none can show it to be less than a third of the mean.
    variance = np.maximum(square - mean**2, (mean / 3) ** 2) * (1 + 3 / count) + 1e-4
    return 2 * (mean - 0.5 * np.sqrt(variance / count)).clip(0) / variance


def _misfits(
    pages: list[HeldOut], hands: int, prior: Prior, measured: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    noise = float(np.mean([prior.noise, *(page.noise for page in pages if not np.isnan(page.noise))]))
    judged = [page for page in pages if not np.isnan(page.misfit)]
    hand = np.array([page.hand for page in judged], int)
    raw = np.array([page.misfit for page in judged])
    raw = np.where([page.optimistic for page in judged], np.maximum(raw, prior.misfit), raw)
    scatter = noise_variance(noise, np.array([page.characters for page in judged], float))
    # A short page says little, and one that shares its group with the training pages says less.
    weight = 1 / (1 + scatter / (prior.spread * prior.misfit) ** 2) * [0.1 if p.optimistic else 1 for p in judged]
    logs = np.log(raw.clip(0.25 * prior.misfit))
    pooled = (weight @ logs + _PRIOR_PAGES * np.log(prior.misfit)) / (weight.sum() + _PRIOR_PAGES)
    amounts = np.bincount(hand, weight, hands) + _PRIOR_PAGES
    level = (np.bincount(hand, weight * logs, hands) + _PRIOR_PAGES * pooled) / amounts
    squares = np.minimum((logs - level[hand]) ** 2, 9 * prior.spread**2)
    variance = (weight @ squares + _SPREAD_PRIOR_PAGES * prior.spread**2) / (weight.sum() + _SPREAD_PRIOR_PAGES)
    # However steady a hand's references are, other days and pens lie ahead of it.
    usual = np.maximum(np.exp(level), prior.misfit)
    # However widely a hand varies, that puts strangers no further from it than they are from any.
    colleague = (COLLEAGUE if hands > 1 else _LONE_COLLEAGUE) * (1.5 if measured else 1)
    rival = np.minimum(colleague * usual, np.maximum(prior.stranger, 2 * usual))
    return usual, rival, variance * (1 + 0.5 / amounts), noise


def calibrate(pages: list[HeldOut], hands: int, prior: Prior, measured: bool, seed: int = 0) -> Calibration:
    """Resamples draw whole runs of pages, since neighbouring pages err together.

    `measured` says that real hands in this script stand behind the prior, which showed rivals to lie further off.
    """
    typical_page = max(float(np.median([page.characters for page in pages])), 1)
    columns = np.array([n for n, size in enumerate(SIZES) if size < 0.8 * typical_page] + [len(SIZES)])
    runs: dict[tuple[int, int], list[HeldOut]] = {}
    for page in pages:
        runs.setdefault((page.hand, page.run), []).append(page)
    listed, rng = list(runs.values()), np.random.default_rng(seed)
    draws = [
        [page for n in rng.integers(len(listed), size=len(listed)) for page in listed[n]] for _ in range(_RESAMPLES)
    ]
    fitted = [(_slopes(draw, columns), *_misfits(draw, hands, prior, measured)) for draw in [pages, *draws]]
    return Calibration(np.array([*SIZES, typical_page])[columns], *map(np.array, zip(*fitted, strict=True)))
