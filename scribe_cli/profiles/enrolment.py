"""Enrolment: fit without each fold, see how its pages fare, calibrate on that, and fit on all."""

from dataclasses import dataclass, replace
from pathlib import PurePath

import msgspec
import numpy as np

from .. import __version__
from ..decision.calibration import HeldOut, calibrate, passages, summarise
from ..decision.distances import Forms
from ..decision.placebo import FEWEST_PAGES, placebo
from ..decision.scores import Scores
from ..decision.verdicts import Judge, weigh
from ..decision.voting import winners
from ..errors import InputError
from ..page import OTHER
from ..results import Control
from ..scoring.features import describe, widen
from ..scoring.model import Model, fit_model
from ..scoring.recipes import Recipe
from ..scoring.training_set import Arrays, Run, Specimen, nested
from .background import background_pages, card, script_of
from .folds import for_calibration
from .gallery import build_gallery
from .profile import ALL, FORMAT, Contents, Profile, ReferencePage, scored_rows, tabulate, tempered

_TEMPERATURES = np.geomspace(0.4, 40, 25)


@dataclass(frozen=True, eq=False)
class Trial:
    """A specimen as read by the model that was fitted without its fold.

    `misfits` are against its own hand, by passage. `kinds` are those of the model fitted on all,
    for the characters that the recipe `kept`.
    """

    specimen: Specimen
    fold: int
    optimistic: bool
    scores: Scores
    logits: np.ndarray
    misfits: list[np.ndarray]
    kinds: np.ndarray
    kept: np.ndarray


def _trial(
    model: Model, final: Model, placed: tuple[Specimen, int, bool], columns: tuple[str, ...], device: str
) -> Trial | None:
    described = placed[0].described
    read = model.read(described, device)
    scores = tabulate(described.page, read, columns)
    kept = scored_rows(model.recipe, scores.letter)
    if not kept.any():
        return None
    count, features = int(kept.sum()), read.features[kept]
    whole, *misfits = model.typicality.misfit(features, read.kinds[kept], np.zeros(count, int), *passages(count))
    own = [misfit[:, [min(placed[0].hand, whole.shape[1] - 1)]] for misfit in misfits]
    return Trial(
        *placed,
        replace(scores.take(kept), misfit=whole),
        read.logits[kept],
        own,
        final.recogniser.kinds(features),
        kept,
    )


def _temperature(trials: list[Trial]) -> float:
    """The softening that makes held-out characters' probabilities honest, with every hand counting alike."""
    logits = np.concatenate([trial.logits for trial in trials])
    hand = np.repeat([trial.specimen.hand for trial in trials], [len(trial.logits) for trial in trials])
    step = 1 + logits.size // 200_000
    logits, hand = logits[::step], hand[::step]
    weight = 1 / np.bincount(hand)[hand]
    losses = [-weight @ np.log(tempered(logits, t)[np.arange(len(hand)), hand] + 1e-9) for t in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmin(losses)])


def _reliability(trials: list[Trial], kinds: list[np.ndarray], kind_count: int) -> np.ndarray:
    """For each kind, how far above chance its held-out characters are named rightly, from 0 to 1."""
    right = np.concatenate([winners(trial.logits)[:, trial.specimen.hand] for trial in trials])
    hand = np.repeat([trial.specimen.hand for trial in trials], [len(trial.logits) for trial in trials])
    weight, kind = len(hand) / len(set(hand)) / np.bincount(hand)[hand], np.concatenate(kinds)
    overall, chance = np.average(right, weights=weight), 1 / trials[0].logits.shape[1]
    accuracy = (np.bincount(kind, weight * right, kind_count) + 30 * overall) / (
        np.bincount(kind, weight, kind_count) + 30
    )
    return ((accuracy - chance) / (1 - chance)).clip(0.01).round(4)


def controls_of(model: Model, specimens: list[Specimen], hands: tuple[str, ...]) -> list[Control]:
    typical, pages = model.typicality, dict[str, list[Forms]]()
    common = (typical.means * typical.counts[..., None]).sum(1) / typical.counts.sum(1).clip(1)[:, None]
    counts = np.bincount([hand for hand, _ in {(s.hand, s.group) for s in specimens}], minlength=len(hands))
    for specimen in specimens:
        if specimen.hand < len(hands) and counts[specimen.hand] >= FEWEST_PAGES and (counts >= FEWEST_PAGES).sum() > 1:
            features = widen(specimen.described.standard)
            kinds = model.recogniser.kinds(features)
            read = typical.counts.sum(1)[kinds] > 0
            forms = Forms.of((features @ typical.whiten - common[kinds])[read], kinds[read], len(common))
            pages.setdefault(hands[specimen.hand], []).append(forms)
    return placebo({name: Forms.stack(forms) for name, forms in pages.items()})


def _reference(specimen: Specimen, trials: list[Trial], judge: Judge, recipe: Recipe) -> ReferencePage:
    page, hand = specimen.described.page, specimen.hand
    votes: list[float] = []
    misfits: list[float] = []
    own = rival = None
    if trials:
        scores = Scores.joined([trial.scores for trial in trials])
        weighing = weigh(judge, scores, recipe.vote)
        votes, own = weighing.tally.soft[0].round(4).tolist(), float(weighing.ratio[0, hand])
        misfits = [] if np.isnan(weighing.misfit[0]).any() else weighing.misfit[0].round(4).tolist()
        rival = float(np.delete(weighing.ratio[0], hand).max()) if len(judge.hands) > 1 else None
    fold = trials[0].fold if len(trials) == 1 and trials[0].specimen is specimen else None
    transcribed = sum(character.letter is not None for character in page.characters)
    name = PurePath(page.path.replace("\\", "/")).name  # a profile is shared, and the folders are the scholar's own
    return ReferencePage(
        name, page.number, hand, page.digest, fold, len(page.characters), transcribed, votes, misfits, own, rival
    )


def with_background(specimens: list[Specimen], hands: int, recipe: Recipe, others: list[Specimen]) -> list[Specimen]:
    """The references, with the background as one more hand where it is given or a lone hand needs a rival."""
    if not others and hands == 1:
        pages = background_pages()
        others = [Specimen(describe(page, recipe.features), 0, f"background {name}") for name, page in pages]
    return specimens + [replace(other, hand=hands) for other in others]


def enrol(
    recipe: Recipe,
    specimens: list[Specimen],
    hands: tuple[str, ...],
    run: Run,
    others: list[Specimen] | None = None,
    *,
    same_page: bool = False,
    gallery: bool = True,
) -> Profile:
    """`same_page` says that what will be questioned lies on the reference page itself, under its conditions."""
    everyone = with_background(specimens, len(hands), recipe, others or [])
    rival_other = len(everyone) > len(specimens)
    columns = hands + (OTHER,) * rival_other
    placed = for_calibration(everyone, recipe.folds)
    folds = sorted({fold for specimen, fold, _ in placed if fold >= 0 and specimen.hand < len(hands)})
    if len(folds) < 2:
        raise InputError("There is too little writing to learn a hand from. Give at least a few lines.", "no_writing")

    def fitted(name: str, training: list[Specimen]) -> Model:
        step = f"Learning the hands ({len(models) + 1} of {len(folds) + 1})"
        run.say(step)
        models[name] = fit_model(
            recipe, training, len(columns), len(hands), replace(run, say=lambda text: run.say(f"{step}: {text}"))
        )
        controls[name] = controls_of(models[name], training, hands)
        return models[name]

    models: dict[str, Model] = {}
    controls: dict[str, list[Control]] = {}
    final, trials = fitted(ALL, everyone), []
    for fold in folds:
        model = fitted(f"fold{fold}", [specimen for specimen, other, _ in placed if other != fold])
        trials += [t for each in placed if each[1] == fold and (t := _trial(model, final, each, columns, run.device))]

    temperature = _temperature(trials)
    weights = _reliability(trials, [trial.kinds for trial in trials], len(final.recogniser.names))
    trials = [
        replace(t, scores=replace(t.scores, p=tempered(t.logits, temperature), weight=weights[t.kinds])) for t in trials
    ]
    own = [trial for trial in trials if trial.specimen.hand < len(hands)]
    held = [summarise(t.scores, t.misfits, t.specimen.hand, t.fold, t.optimistic and not same_page) for t in own]

    stored: dict[str, Arrays] = {}
    # Within one page there is no other day or pen to allow for.
    prior = msgspec.structs.replace(card().prior, misfit=card().prior.misfit / (2 if same_page else 1))
    measured = script_of(specimens[0].described.page) != "square" and not same_page
    for name, model in models.items():
        seen = [trial for trial in trials if f"fold{trial.fold}" != name]
        pages: list[HeldOut] = [page for page in held if f"fold{page.run}" != name]
        kinds = [_kinds(model, trial) if name != ALL else trial.kinds for trial in seen]
        stored[name] = model.arrays() | nested(
            "calibration", vars(calibrate(pages, len(hands), prior, measured, run.seed))
        )
        stored[name]["temperature"] = np.array(temperature if name == ALL else _temperature(seen))
        stored[name]["kind_weights"] = _reliability(seen, kinds, len(model.recogniser.names))
    if gallery:
        stored["gallery"] = build_gallery(final, everyone, len(columns))

    labels = min(len({s.described.page.label for s in specimens if s.hand == n} - {None}) for n in range(len(hands)))
    contents = Contents(
        FORMAT, __version__, recipe, run.seed, hands, rival_other, bool(others), len(everyone) - len(specimens),
        card().pairs.pages, [], controls, labels, [],
    )  # fmt: skip
    profile = Profile(contents, stored.__getitem__)
    by_page: dict[tuple[str, int], list[Trial]] = {}
    for trial in own:
        by_page.setdefault((trial.specimen.described.page.digest, trial.specimen.hand), []).append(trial)
    for specimen in specimens:
        its = by_page.get((specimen.described.page.digest, specimen.hand), [])
        its = [trial for trial in its if trial.specimen is specimen] or its
        judge = profile.fitted(f"fold{its[0].fold}" if len(its) == 1 else ALL).judge
        contents.references.append(_reference(specimen, its, judge, recipe))
    contents.warnings.extend(
        f"{page.name} does not fit the other pages of {hands[page.hand]}. Check its scribe and its condition."
        for page in contents.references
        if page.log10_lr is not None and page.log10_lr <= -1 and page.fold is not None
    )
    return Profile(contents, stored.__getitem__)


def _kinds(model: Model, trial: Trial) -> np.ndarray:
    kinds = model.recogniser.kinds(widen(trial.specimen.described.standard))
    return kinds[trial.kept]
