"""Charts. Users' names stay out of them and go in the captions, where right-to-left text is set properly.

Blue and orange are told apart under colour blindness, and shape or shade repeats each for greyscale.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..results import SentenceScore

FOR, AGAINST, NEUTRAL = "#0b5cad", "#e69500", "#777777"
_HANDS = ("#0b5cad", "#e69500", "#009e73", "#cc79a7", "#56b4e9", "#f0e442", "#d55e00")
_HATCHES = ("", "///", "...", "xxx", "\\\\\\")


_MOST_DOTS_ALL_NUMBERED = 60
"""On a fuller map, the numbers of lone pages would hide those of the groups."""
_MARKERS = "os^Dv"
_WIDTH = 6.5
"""Inches, as are the heights of the charts."""
_MOST_CELLS_NUMBERED = 12
_NARROWEST_BAND_NUMBERED = 1 / 60


class Band(NamedTuple):
    """A stretch of the axis of pages that is in one `hand`, numbered from 0, or in none that is named."""

    start: float
    end: float
    hand: int | None


class Dot(NamedTuple):
    """A page on a map of hands, which are numbered from 1."""

    x: float
    y: float
    hand: int
    alone: bool
    doubtful: bool


def _chart(height: float, across: str, up: str = "") -> tuple[Figure, Axes]:
    """An empty chart, whose axes are labelled `across` and `up`."""
    figure = Figure((_WIDTH, height), layout="constrained")
    return figure, _labelled(figure.add_subplot(), across, up)


def _labelled(axes: Axes, across: str, up: str) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=7.5)
    axes.set_xlabel(across, fontsize=8)
    axes.set_ylabel(up, fontsize=8)
    return axes


def _whole_numbers_across(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _legend(axes: Axes) -> None:
    axes.legend(fontsize=7.5, frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))


def along_text(sentences: list[SentenceScore], even: float, unit: str) -> Figure:
    """The soft and the majority vote of each sentence, about the `even` vote. `unit` is what they are called."""
    figure, axes = _chart(1.9, unit.capitalize(), "Share of the votes")
    numbers = [sentence.words[0].line if unit == "line" else place for place, sentence in enumerate(sentences, 1)]
    axes.axhline(even, color=NEUTRAL, lw=0.6)
    axes.plot(numbers, [sentence.soft for sentence in sentences], "o-", color=FOR, ms=3, lw=1, label="soft")
    axes.plot(
        numbers,
        [sentence.majority for sentence in sentences],
        "s--",
        color=AGAINST,
        mfc="white",
        ms=3,
        lw=1,
        label="majority",
    )
    axes.set_ylim(-0.04, 1.04)
    _whole_numbers_across(axes)
    _legend(axes)
    return figure


def among_references(own: Sequence[float], others: Sequence[float], page: float, across: str) -> Figure:
    """Where this `page` lies on some measure, among a hand's `own` references and those of the `others`."""
    figure, axes = _chart(1.25, across)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(own) + len(others))
    axes.plot(own, 1 + jitter[: len(own)], "o", color=FOR, ms=3.5)
    axes.plot(others, jitter[len(own) :], "s", color=AGAINST, mfc="white", ms=3.5)
    axes.axvline(page, color="black", lw=1.2)
    axes.annotate("questioned", (page, 1), xycoords=("data", "axes fraction"), ha="center", va="bottom", fontsize=7.5)
    axes.set_yticks([0, 1], ["the other hands' pages" if len(others) else "", "the hand's own pages"])
    axes.set_ylim(-0.5, 1.5)
    return figure


def manuscript_strip(hands: Sequence[int | None], ratios: Sequence[float]) -> Figure:
    """Each page's ratio, under its hand. `hands` has that as a number from 0, or None where none is named."""
    figure = Figure((_WIDTH, 2.0), layout="constrained")
    strip, axes = figure.subplots(2, sharex=True, height_ratios=(1, 4))
    numbers = np.arange(1, len(hands) + 1)
    _bands(strip, [Band(page - 0.5, page + 0.5, hand) for page, hand in zip(numbers, hands, strict=True)])
    _labelled(axes, "Page, in the order of the table", "Weight of evidence").bar(numbers, ratios, color=NEUTRAL)
    for level in (-1, 1):
        axes.axhline(level, color="black", lw=0.6, ls=":")
    _whole_numbers_across(axes)
    return figure


def leads_along_pages(hands: Sequence[int], leads: Sequence[float], doubtful: Sequence[bool]) -> Figure:
    """Each page's lead for the hand that it is given to, under that hand, which is a number from 0."""
    figure = Figure((_WIDTH, 2.2), layout="constrained")
    strip, axes = figure.subplots(2, sharex=True, height_ratios=(1, 5))
    numbers = np.arange(1, len(hands) + 1)
    _bands(strip, [Band(page - 0.5, page + 0.5, hand) for page, hand in zip(numbers, hands, strict=True)])
    _labelled(axes, "Page, in the order of the table", "Fits its own hand better")
    axes.bar(numbers, leads, color=[AGAINST if doubt else FOR for doubt in doubtful])
    axes.plot(numbers[list(doubtful)], np.zeros(sum(doubtful)), "v", color="black", ms=4)
    axes.axhline(0, color="black", lw=0.6)
    _whole_numbers_across(axes)
    return figure


def map_of_hands(dots: list[Dot]) -> Figure:
    figure, axes = _chart(4.4, "")
    for hand in dict.fromkeys(dot.hand for dot in dots):
        own = [dot for dot in dots if dot.hand == hand]
        across, up = [dot.x for dot in own], [dot.y for dot in own]
        if own[0].alone:
            axes.plot(across, up, "x", color=NEUTRAL, ms=4)
            if len(dots) > _MOST_DOTS_ALL_NUMBERED:
                continue
        else:
            marker = _MARKERS[(hand - 1) % len(_MARKERS)]
            axes.plot(across, up, marker, color=_HANDS[(hand - 1) % len(_HANDS)], mec="black", mew=0.3, ms=4.5)
        beside = max(zip(across, up, strict=True))
        axes.annotate(str(hand), beside, (6, 0), textcoords="offset points", va="center", fontsize=8, weight="bold")
    doubtful = [dot for dot in dots if dot.doubtful]
    axes.plot([dot.x for dot in doubtful], [dot.y for dot in doubtful], "o", mfc="none", mec="black", mew=0.6, ms=9)
    axes.set_axis_off()
    return figure


def _bands(axes: Axes, bands: list[Band]) -> None:
    """Draw the bands, with neighbours in one hand joined, and number those that are wide enough."""
    joined: list[Band] = []
    for band in bands:
        if joined and joined[-1].hand == band.hand:
            joined[-1] = joined[-1]._replace(end=band.end)
        else:
            joined.append(band)
    whole_width = joined[-1].end - joined[0].start
    for start, end, hand in joined:
        colour, hatch = ("white", "") if hand is None else (_HANDS[hand % len(_HANDS)], _HATCHES[hand % len(_HATCHES)])
        axes.axvspan(start, end, facecolor=colour, hatch=hatch, edgecolor="black", lw=0.4)
        if hand is not None and end - start > whole_width * _NARROWEST_BAND_NUMBERED:
            box = {"fc": "white", "lw": 0, "pad": 1}
            axes.text((start + end) / 2, 0.5, str(hand + 1), ha="center", va="center", fontsize=7, bbox=box)
    axes.set_axis_off()


def change_curve(steps: Sequence[float | None], bands: list[Band]) -> Figure:
    """The step at each page, under the hands that were found."""
    figure = Figure((_WIDTH, 2.2), layout="constrained")
    strip, axes = figure.subplots(2, sharex=True, height_ratios=(1, 5))
    _bands(strip, bands)
    _labelled(axes, "Page", "Size of the change").plot(
        np.arange(len(steps)) + 0.5, np.array(steps, float), "o-", color=FOR, ms=2.5, lw=1
    )
    axes.axhline(1, color=NEUTRAL, lw=0.6)
    for band in bands[1:]:
        axes.axvline(band.start, color="black", lw=0.8, ls="--")
    _whole_numbers_across(axes)
    return figure


def matrix(values: np.ndarray, across: str, up: str, scale: str, counts: bool = False) -> Figure:
    """A square of shaded cells. With `counts`, a small one also has its numbers written in."""
    figure, axes = _chart(3.4, across, up)
    edge = len(values) + 0.5
    image = axes.imshow(values, cmap="Blues", extent=(0.5, edge, edge, 0.5), interpolation="nearest")
    bar = figure.colorbar(image, ax=axes, shrink=0.8)
    bar.set_label(scale, fontsize=8)
    bar.ax.tick_params(labelsize=7.5)
    if counts and len(values) <= _MOST_CELLS_NUMBERED:
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if value > values.max() / 2 else "black"
            axes.text(column + 1, row + 1, str(value), ha="center", va="center", fontsize=8, color=colour)
    _whole_numbers_across(axes)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def det(points: list[tuple[float, float]]) -> Figure:
    """False rejection against false acceptance, on normal-deviate axes: the detection error trade-off."""
    from scipy.special import ndtri

    figure, axes = _chart(2.5, "False claims accepted", "True claims refused")
    ticks = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.8])
    axes.plot(*ndtri(np.clip(points, ticks[0], ticks[-1])).T, color=FOR, lw=1.5, clip_on=False)
    axes.plot(ndtri(ticks), ndtri(ticks), color=NEUTRAL, lw=0.6, ls=":")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(ticks), ["≤0.1%", *(f"{tick:.0%}" for tick in ticks[1:])])
    return figure


def tippett(same: list[float], different: list[float]) -> Figure:
    """For true and for false claims, the share whose log10 ratio is at or above each value."""
    figure, axes = _chart(2.3, "Weight of evidence (log10 likelihood ratio)", "Share at or above it")
    for values, colour, style, name in ((same, FOR, "-", "true claims"), (different, AGAINST, "--", "false claims")):
        axes.step(
            [values[0], *values], np.linspace(1, 0, len(values) + 1), style, color=colour, where="post", label=name
        )
    for level in (-1, 1):
        axes.axvline(level, color=NEUTRAL, lw=0.6, ls=":")
    _legend(axes)
    return figure


def cmc(shares: list[float]) -> Figure:
    """The cumulative match curve."""
    figure, axes = _chart(2.0, "Rank", "Pages matched")
    axes.plot(range(1, len(shares) + 1), shares, "o-", color=FOR, ms=3)
    axes.set_ylim(0, 1.04)
    _whole_numbers_across(axes)
    return figure
