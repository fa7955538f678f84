"""Unknown hands and short passages."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from models.training.corpus import seen_hands
from scribe_cli.choices import ReadingOptions
from scribe_cli.decision.attribution import Grounds, identification, verification
from scribe_cli.formats.sources import Source
from scribe_cli.profiles.enrolment import enrol
from scribe_cli.profiles.profile import Profile
from scribe_cli.reading.pages import read_page
from scribe_cli.reading.selection import with_only
from scribe_cli.scoring.features import PageFeatures, extract_features
from scribe_cli.scoring.recipes import load_recipe
from scribe_cli.scoring.training_set import AttributedPage, TrainingOptions

from .common import DATA, isaiah_splits, reference_set, share, show


def enrolled(references: list[AttributedPage]) -> Profile:
    hands = list(dict.fromkeys(reference.hand for reference in references))
    renumbered = [replace(reference, hand=hands.index(reference.hand)) for reference in references]
    return enrol(load_recipe("default"), renumbered, tuple(map(str, hands)), TrainingOptions())


def ratios(profile: Profile, pages: list[PageFeatures]) -> np.ndarray:
    """Pages x hands: the log10 ratio that `verify` gives each claim."""
    scores = [profile.score([page]) for page in pages]
    claims = profile.contents.hands
    return np.array(
        [
            [
                verification(s, c, "soft", None, Grounds(profile.fitted_for(s.copy_of).calibration)).log10_lr
                for c in claims
            ]
            for s in scores
        ]
    )


def pages_of(references: list[AttributedPage], hand: int | None = None) -> list[PageFeatures]:
    return [reference.features for reference in references if hand in (None, reference.hand)]


def scrolls() -> None:
    isaiah, others = reference_set("isaiah"), pages_of(reference_set("other-scrolls").bare)
    show("A and B enrolled: claims on other scrolls supported", share(ratios(enrolled(isaiah.labelled), others) >= 1))
    for hand in (0, 1):
        alone, name = enrolled([s for s in isaiah.labelled if s.hand == hand]), "AB"[hand]
        show(f"{name} alone: other scrolls rejected", share(ratios(alone, others) <= -1))
        show(
            f"{name} alone: the colleague's columns supported",
            share(ratios(alone, pages_of(isaiah.bare, 1 - hand)) >= 1),
        )
        show(f"{name} alone: own columns supported, held out", share(ratios(alone, pages_of(isaiah.bare, hand)) >= 1))


def unenrolled_colleague() -> None:
    """The hardest false claim: a short passage, by a close colleague of whom the profile knows nothing."""
    isaiah, rng = reference_set("isaiah"), np.random.default_rng(0)
    for hand in (0, 1):
        alone = enrolled([s for s in isaiah.labelled if s.hand == hand])
        parts = [part for page in pages_of(isaiah.bare, 1 - hand) for part in _passages_of(page, 150, rng)]
        show(f"{'AB'[hand]} alone: the colleague's passages of 150 supported", share(ratios(alone, parts) >= 1))


def _passages_of(page: PageFeatures, size: int, rng: np.random.Generator) -> list[PageFeatures]:
    characters = page.page.characters
    starts = rng.integers(max(1, len(characters) - size), size=5)
    return [page.of_passage(with_only(page.page, set(characters[start : start + size]))) for start in starts]


def _sample(profile: Profile, page: PageFeatures, hand: int, found: dict[int, list], rng: np.random.Generator) -> None:
    for size, rows in found.items():
        rows += list(ratios(profile, _passages_of(page, size, rng))[:, [hand, 1 - hand]])


def _show(name: str, found: dict[int, list]) -> None:
    for size, rows in found.items():
        true, false = np.transpose(rows)
        wrong = f"false support {share(false >= 1)}, false rejection {share(true <= -1)}"
        show(f"{name} of {size}", f"true support {share(true >= 1)}, {wrong}")


def passages() -> None:
    rng, found = np.random.default_rng(0), {size: [] for size in (20, 50, 150, 400)}
    for split in isaiah_splits():
        profile = enrolled(split.training)
        for reference in split.test:
            _sample(profile, reference.features, reference.hand, found, rng)
    _show("Passages", found)


def half_size() -> None:
    """Passages cut from held-out columns at half their resolution, as a small correction would be."""
    rng, found = np.random.default_rng(0), {size: [] for size in (20, 50, 150)}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "half.bmp")
        for split in isaiah_splits():
            profile = enrolled(split.training)
            for reference in split.test:
                Image.open(DATA / "isaiah" / reference.page.path).reduce(2).save(file)
                _sample(
                    profile, extract_features(read_page(Source("", file), ReadingOptions())), reference.hand, found, rng
                )
    _show("Half-size passages", found)


def _each_alone(name: str, what: str, every: int) -> None:
    """Each hand enrolled from the first half of its pages, against the rest and one in `every` of the others'."""
    pages, own, others, votes = reference_set(name).bare, [], [], []
    for hand in sorted({s.hand for s in pages}):
        its = [s for s in pages if s.hand == hand]
        if len(its) > 1:
            profile, rest = enrolled(its[: (len(its) + 1) // 2]), pages_of(its[(len(its) + 1) // 2 :])
            strangers = [s.features for s in pages if s.hand != hand][hand % every :: every]
            own += list(ratios(profile, rest)[:, 0])
            others += list(ratios(profile, strangers)[:, 0])
            votes.append(
                [np.mean([profile.score([p]).p[:, 0].mean() for p in each]) for each in (rest, strangers[::4])]
            )
    show(f"{what}: mean probability on own pages and on others'", np.mean(votes, 0).round(2))
    show(f"{what}: own pages supported", f"{share(np.array(own) >= 1)}, rejected {share(np.array(own) <= -1)}")
    show(
        f"{what}: others' pages supported", f"{share(np.array(others) >= 1)}, rejected {share(np.array(others) <= -1)}"
    )


def codices() -> None:
    _each_alone("medieval", "One medieval manuscript", every=3)
    _each_alone("eutyches", "One hand of Eutyches", every=1)


def library() -> None:
    """Manuscripts that the shipped models saw fill the shelves, but none of their pages is scored."""
    everything = reference_set("medieval", unseen=False)
    pages, seen = everything.bare, [everything.hands.index(name) for name in seen_hands(DATA, "medieval")]
    unseen, named = sorted({s.hand for s in pages} - set(seen)), []
    for third in range(3):
        strangers = unseen[third::3]
        profile = enrolled([s for s in pages if s.hand not in strangers and s.hand not in seen[10:]])
        scores = [profile.score([s.features]) for s in pages if s.hand in strangers]
        named += [
            identification(each, "soft", Grounds(profile.fitted().calibration)).best is not None for each in scores
        ]
    show(f"{len(profile.contents.hands)} medieval hands: other manuscripts' pages given a name", share(named))

    leaves = [its[-1] for hand in unseen if len(its := [s for s in pages if s.hand == hand]) > 1]
    profile = enrolled([s for s in pages if s not in leaves])
    found = [identification(profile.score([s.features]), "soft", Grounds(profile.fitted().calibration)) for s in leaves]
    right = np.array([each.ranking[0].scribe == str(s.hand) for each, s in zip(found, leaves, strict=True)])
    named = np.array([each.best is not None for each in found])
    show(
        f"A stray leaf among {len(profile.contents.hands)} manuscripts",
        f"ranked first {share(right)}, named {share(right & named)}, misnamed {share(~right & named)}",
    )


def main() -> None:
    for part in (scrolls, unenrolled_colleague, codices, library, passages, half_size):
        part()
