"""Enrolment: fit without each fold, see how its pages fare, learn from that, and fit on all."""

from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import get_args

import numpy as np

from .. import __version__
from ..choices import Vote
from ..decision.claims import Judge, fused_margins, runs_of, weigh
from ..decision.conventions import CHOSEN
from ..decision.distances import Forms
from ..decision.placebo import FEWEST_PAGES, placebo
from ..decision.rivalry import HeldOutMargins, learn_rivalry, learn_style_weight
from ..decision.scores import Scores, mean_of_runs
from ..decision.trials import setting_between
from ..decision.voting import log_shares, vote_runs, winners
from ..errors import InputError
from ..page import OTHER
from ..results import Control
from ..scoring.features import describe, widen
from ..scoring.hand_styles import HandStyles, learn_styles
from ..scoring.model import Model, fit_model
from ..scoring.recipes import Recipe
from ..scoring.style import CONDITIONS, pooled_conditions
from ..scoring.training_set import Arrays, Run, Specimen, nested
from ..shipped import model_hash
from . import cohort
from .background import generated_pages
from .cameras import coinciding_cameras
from .contents import ALL, FORMAT, MODELS, Contents, ReferencePage, StoredPage
from .folds import for_calibration
from .gallery import build_gallery
from .ink import pack_ink
from .judging import OwnTrials
from .profile import Profile, page_style, scored_rows, tabulate, tempered, with_line_styles

_TEMPERATURES = np.geomspace(0.4, 40, 25)


@dataclass(frozen=True, eq=False)
class Fit:
    """All that is fitted on some of the references. `references` are each enrolled hand's CONDITIONS."""

    model: Model
    styles: HandStyles
    references: np.ndarray
    labels: list[set[str | None]]
    controls: list[Control]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A specimen as read by the fit that lacks its fold. `kept` marks the characters that the recipe scores.

    An `optimistic` one shares its group, or its very page, with writing that the fit did see.
    """

    specimen: Specimen
    fold: int
    optimistic: bool
    scores: Scores
    logits: np.ndarray
    kept: np.ndarray

    def kinds(self, model: Model) -> np.ndarray:
        return model.recogniser.kinds(widen(self.specimen.described.standard))[self.kept]


def _held_out(
    fit: Fit, placed: tuple[Specimen, int, bool], columns: tuple[str, ...], rivals: int, device: str
) -> HeldOut | None:
    described = placed[0].described
    read = fit.model.read(described, device)
    scores = tabulate(described.page, read, columns)
    kept = scored_rows(fit.model.recipe, scores.letter)
    if not kept.any():
        return None
    if placed[0].hand < rivals:
        scores = replace(with_line_styles(scores, described, fit.styles), style=page_style([described], fit.styles, 0))
    (misfit,) = fit.model.typicality.misfit(read.features[kept], read.kinds[kept], np.zeros(kept.sum(), int))
    return HeldOut(*placed, replace(scores.take(kept), misfit=misfit), read.logits[kept], kept)


def _temperature(pages: list[HeldOut]) -> float:
    """The softening that makes held-out characters' probabilities honest, with every hand counting alike."""
    logits = np.concatenate([page.logits for page in pages])
    hand = np.repeat([page.specimen.hand for page in pages], [len(page.logits) for page in pages])
    step = 1 + logits.size // 200_000
    logits, hand = logits[::step], hand[::step]
    weight = 1 / np.bincount(hand)[hand]
    losses = [-weight @ np.log(tempered(logits, t)[np.arange(len(hand)), hand] + 1e-9) for t in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmin(losses)])


def _reliability(pages: list[HeldOut], model: Model) -> np.ndarray:
    """For each of the model's kinds, how far above chance its held-out characters are named rightly, from 0 to 1."""
    right = np.concatenate([winners(page.logits)[:, page.specimen.hand] for page in pages])
    hand = np.repeat([page.specimen.hand for page in pages], [len(page.logits) for page in pages])
    weight, kind = len(hand) / len(set(hand)) / np.bincount(hand)[hand], np.concatenate([p.kinds(model) for p in pages])
    overall, chance, count = (
        np.average(right, weights=weight),
        1 / pages[0].logits.shape[1],
        len(model.recogniser.names),
    )
    accuracy = (np.bincount(kind, weight * right, count) + 30 * overall) / (np.bincount(kind, weight, count) + 30)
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


def _fit(recipe: Recipe, training: list[Specimen], hands: tuple[str, ...], columns: int, rivals: int, run: Run) -> Fit:
    model = fit_model(recipe, training, columns, len(hands), run)
    by_hand = [[s.described for s in training if s.hand == hand] for hand in range(len(hands))]
    references = np.array([pooled_conditions(np.array([page.style.conditions for page in pages])) for pages in by_hand])
    references["pages"] = [len({page.page.digest for page in pages}) for pages in by_hand]  # parts of a page are one
    return Fit(
        model=model,
        styles=learn_styles(training, len(hands), rivals if recipe.line_style else 0),
        references=references,
        labels=[{page.page.label for page in pages} for pages in by_hand],
        controls=controls_of(model, training, hands),
    )


def _rivalry(pages: list[HeldOut], hands: int) -> Arrays:
    """The line style's say, and for each vote the costs of a Rivalry, from the enrolled hands' held-out pages."""
    by_line = {vote: [runs_of(p.scores, vote, hands, p.scores.runs(1))[0] for p in pages] for vote in get_args(Vote)}
    lines, style_weight = by_line["soft"], 0.0
    if votes := [each.style_votes for each in lines if each.style_votes is not None]:
        style_weight = learn_style_weight(
            log_shares(np.concatenate([each.shares for each in lines])),
            np.concatenate(votes),
            np.repeat([page.specimen.hand for page in pages], [len(each.characters) for each in lines]),
            np.concatenate([each.characters for each in lines]),
        )
    costs = []
    for vote, each_pages_lines in by_line.items():
        margins = []
        for page, its_lines in zip(pages, each_pages_lines, strict=True):
            whole, each = (
                fused_margins(runs.shares, runs.style_votes, style_weight)[:, page.specimen.hand]
                for runs in (runs_of(page.scores, vote, hands)[0], its_lines)
            )
            margins.append(HeldOutMargins(float(whole[0]), each, its_lines.characters))
        rivalry = learn_rivalry(margins)
        costs.append((rivalry.per_page, rivalry.per_character))
    return {"rivalry": np.array(costs), "style_weight": np.array(style_weight)}


def _own_trials(pages: list[HeldOut], fits: dict[int | None, Fit], hands: int) -> OwnTrials:
    styles = [page.scores.style for page in pages if page.scores.style]
    misfits = [mean_of_runs(page.scores.misfit, np.array([0])) for page in pages if page.scores.misfit is not None]
    settings = [[setting_between(p.scores.label, labels, "unknown") for labels in fits[p.fold].labels] for p in pages]
    return OwnTrials(
        hand=np.array([page.specimen.hand for page in pages], int),
        fold=np.array([page.fold for page in pages], int),
        style=np.array([style.similarity for style in styles]).reshape(-1, hands),
        misfit=np.array(misfits).reshape(-1, hands),
        questioned=np.array([style.conditions for style in styles], CONDITIONS).reshape(-1, 1),
        reference=np.array([fits[page.fold].references for page in pages], CONDITIONS).reshape(-1, hands),
        setting=np.array(settings, str).reshape(-1, hands),
    )


def _file_name(specimen: Specimen) -> str:
    """A profile is shared, and the folders are the scholar's own."""
    return PureWindowsPath(specimen.described.page.path).name


def _reference(specimen: Specimen, parts: list[HeldOut], judge: Judge, recipe: Recipe) -> ReferencePage:
    page, hand = specimen.described.page, specimen.hand
    votes: list[float] = []
    misfits: list[float] = []
    own = rival = None
    if parts:
        # A page that was held out in parts is judged by its letters, whose scores join up.
        scores = parts[0].scores if len(parts) == 1 else replace(Scores.joined([p.scores for p in parts]), style=None)
        # References without labels are taken for one manuscript's, as they are in the hand's own trials.
        weighing = weigh(judge, scores, recipe.vote, setting="unknown" if page.label else "same")
        votes, own, misfit = (
            vote_runs(scores).soft[0].round(4).tolist(),
            float(weighing.ratio[0, hand]),
            weighing.runs.streams["misfit"][0],
        )
        misfits = [] if np.isnan(misfit).any() else misfit.round(4).tolist()
        rival = float(np.delete(weighing.ratio[0], hand).max()) if len(judge.hands) > 1 else None
    return ReferencePage(
        name=_file_name(specimen),
        page=page.number,
        hand=hand,
        pixels=page.digest,
        fold=parts[0].fold if len(parts) == 1 and parts[0].specimen is specimen else None,
        characters=len(page.characters),
        transcribed=sum(character.letter is not None for character in page.characters),
        votes=votes,
        misfits=misfits,
        log10_lr=own,
        rival_log10_lr=rival,
        label=page.label,
    )


def _stored_pages(specimens: list[Specimen]) -> list[StoredPage]:
    groups = {group: number for number, group in enumerate(dict.fromkeys(specimen.group for specimen in specimens))}
    return [
        StoredPage(
            _file_name(s),
            p.number,
            s.hand,
            p.digest,
            p.label,
            groups[s.group],
            p.letter_height,
            p.script.direction,
            p.script.joined,
        )
        for s, p in ((specimen, specimen.described.page) for specimen in specimens)
    ]


def _fingerprints(specimens: list[Specimen]) -> Arrays:
    each = [specimen.described.page.fingerprint for specimen in specimens]
    words = [np.zeros((0, 5), np.int16) if found is None else found for found in each]
    return {"words": np.concatenate(words), "ends": np.cumsum(list(map(len, words)))}


def with_background(specimens: list[Specimen], hands: int, recipe: Recipe, others: list[Specimen]) -> list[Specimen]:
    """The references, with the background as one more hand where it is given or a lone hand needs a rival."""
    if not others and hands == 1:
        if cohort.serves(recipe):
            pages = cohort.nearest_hands([specimen.described for specimen in specimens])
            others = [Specimen(page, 0, page.page.digest) for page in pages]
        else:
            others = [Specimen(describe(page, recipe.features), 0, name) for name, page in generated_pages()]
    return specimens + [replace(other, hand=hands) for other in others]


def _list_references(profile: Profile, specimens: list[Specimen], held_out: list[HeldOut]) -> None:
    """Add each reference to the contents, as judged without its fold, and warn of those that do not fit."""
    contents, by_page = profile.contents, dict[tuple[str, int], list[HeldOut]]()
    for each in held_out:
        by_page.setdefault((each.specimen.described.page.digest, each.specimen.hand), []).append(each)
    pages = []
    for specimen in specimens:
        parts = by_page.get((specimen.described.page.digest, specimen.hand), [])
        parts = [part for part in parts if part.specimen is specimen] or parts
        judge = profile.fitted(parts[0].fold if len(parts) == 1 else None).judge
        pages.append(_reference(specimen, parts, judge, contents.recipe))
    contents.references[:] = pages
    contents.warnings.extend(
        f"{page.name} does not fit the other pages of {contents.hands[page.hand]}. Check its scribe and its condition."
        for page in pages
        if page.log10_lr is not None and page.log10_lr <= -CHOSEN.decisive and page.fold is not None
    )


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
    """`same_page` says that what will be questioned lies on the reference page itself, under its conditions.

    Without `gallery` the profile keeps no specimens for reports and no ink, and is not for saving.
    """
    everyone = with_background(specimens, len(hands), recipe, others or [])
    rival_other, rivals = len(everyone) > len(specimens), len(hands) + bool(others)
    columns = hands + (OTHER,) * rival_other
    placed = for_calibration(everyone, recipe.folds)
    folds = sorted({fold for specimen, fold, _ in placed if fold >= 0 and specimen.hand < len(hands)})
    if len(folds) < 2:
        raise InputError("There is too little writing to learn a hand from. Give at least a few lines.", "no_writing")

    fits: dict[int | None, Fit] = {}
    held_out: list[HeldOut] = []
    for fold in (None, *folds):
        step = f"Learning the hands ({len(fits) + 1} of {len(folds) + 1})"
        run.say(step)
        training = everyone if fold is None else [specimen for specimen, other, _ in placed if other != fold]
        inner = replace(run, say=lambda text, step=step: run.say(f"{step}: {text}"))  # type: ignore[misc]
        fit = fits[fold] = _fit(recipe, training, hands, len(columns), rivals, inner)
        found = (_held_out(fit, each, columns, rivals, run.device) for each in placed if each[1] == fold)
        held_out += filter(None, found)

    temperature, weights = _temperature(held_out), _reliability(held_out, fits[None].model)
    held_out = [
        replace(
            h, scores=replace(h.scores, p=tempered(h.logits, temperature), weight=weights[h.kinds(fits[None].model)])
        )
        for h in held_out
    ]
    own = [each for each in held_out if each.specimen.hand < len(hands)]
    stored: dict[str, Arrays] = {"copies": _fingerprints(specimens)}
    # Parts of one page are more alike than any other page will be, unless that page is the one in question.
    stored["trials"] = dict(vars(_own_trials([h for h in own if same_page or not h.optimistic], fits, len(hands))))
    controls = {}
    for fold, fit in fits.items():
        name, seen = ALL if fold is None else f"fold{fold}", [each for each in held_out if each.fold != fold]
        controls[name] = fit.controls
        stored[name] = fit.model.arrays() | nested("styles", fit.styles.arrays())
        stored[name] |= _rivalry([each for each in own if each.fold != fold], len(hands))
        stored[name]["references"] = fit.references
        stored[name]["temperature"] = np.array(temperature if fold is None else _temperature(seen))
        stored[name]["kind_weights"] = weights if fold is None else _reliability(seen, fit.model)
    kept = [specimen for specimen in everyone if specimen.hand < rivals]
    if gallery:
        stored["gallery"] = build_gallery(fits[None].model, kept, len(columns))
        stored["ink"] = pack_ink([specimen.described.page for specimen in kept], [specimen.hand for specimen in kept])

    # Until they have been judged, the references are listed with only what judging needs to know of them.
    fold_of = {id(specimen): fold for specimen, fold, _ in placed}
    unjudged = [
        ReferencePage("", 0, s.hand, "", fold_of.get(id(s)), 0, 0, [], [], None, None, s.described.page.label)
        for s in specimens
    ]
    contents = Contents(
        format=FORMAT,
        version=__version__,
        recipe=recipe,
        seed=run.seed,
        hands=hands,
        rival_other=rival_other,
        own_background=bool(others),
        others=len(everyone) - len(specimens),
        references=unjudged,
        controls=controls,
        labels=min(len(labels - {None}) for labels in fits[None].labels),
        warnings=coinciding_cameras(specimens, hands),
        models={name: model_hash(name) for name in MODELS},
        stored=_stored_pages(kept),
    )
    profile = Profile(contents, stored.__getitem__)
    _list_references(profile, specimens, own)
    return profile
