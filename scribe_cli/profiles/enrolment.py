"""Enrolment: from attributed pages to a profile.

1. A lone hand is given a background, as a rival for its votes.
2. The references are divided into folds.
3. The models are fitted on all the references, and again without each fold.
4. Each reference is scored by the fit that lacks it, and so are some short passages.
5. Those held-out scores calibrate each fit. A fit without a fold is calibrated without that fold's scores too.
"""

import logging
from dataclasses import dataclass, replace

import numpy as np

from .. import __version__
from ..arrays import Arrays, spread_out
from ..decision.scores import WHOLE, passage_means
from ..decision.trials import setting_between
from ..errors import InputError
from ..page import OTHER
from ..reading.selection import with_only
from ..results import Control
from ..scoring.conditions import CONDITIONS, pooled_conditions
from ..scoring.hand_styles import fit_hand_styles
from ..scoring.letter_model import fit_letter_model
from ..scoring.recipes import Recipe
from ..scoring.training_set import AttributedPage, TrainingOptions
from ..shipped import model_hash
from .background import shipped_background
from .cameras import coinciding_cameras
from .contents import FINGERPRINTS, FORMAT, INK, MODELS, PASSAGE_TRIALS, PLATES, TRIALS, ProfileContents, fit_name
from .controls import controls_of
from .copies import fingerprints_to_arrays
from .fitted import ReferenceTrials, fit_to_arrays
from .folds import NO_FOLD, FoldedPage, calibration_folds
from .held_out import HeldOut, class_reliabilities, fit_lead_model, fit_temperature
from .ink import pack_ink
from .listing import stored_pages, unjudged_references, with_judged_references
from .plate_material import PlateMaterial, pack_plate_material
from .profile import Profile
from .scorer import NOTHING_SCORED, Scorer

_log = logging.getLogger(__name__)

_PASSAGE = 150
"""Characters: about the least writing on which a verdict is often reached."""
_SHORTEST_PAGE_IN_PASSAGES = 2.5
_MOST_PAGES_FOR_PASSAGES = 48


@dataclass(frozen=True)
class _Hands:
    """The `enrolled` hands are numbered from 0. The background, if there is one, takes the next number."""

    enrolled: tuple[str, ...]
    has_background: bool
    own_background: bool

    @property
    def scored(self) -> tuple[str, ...]:
        return (*self.enrolled, OTHER) if self.has_background else self.enrolled

    @property
    def competing_count(self) -> int:
        """The enrolled hands, and the scholar's own background. Only these have ink."""
        return len(self.enrolled) + self.own_background


@dataclass(frozen=True, eq=False)
class _Fit:
    """What is fitted on some of the references, before calibration. `conditions` and `labels` are by hand."""

    scorer: Scorer
    conditions: np.ndarray
    labels: list[set[str | None]]
    controls: list[Control]


_Fits = dict[int | None, _Fit]
"""By the fold that each lacks. The fit on all the references is under None."""


def _fit(recipe: Recipe, references: list[AttributedPage], hands: _Hands, options: TrainingOptions) -> _Fit:
    enrolled_count = len(hands.enrolled)
    letter_model = fit_letter_model(recipe, references, len(hands.scored), enrolled_count, options)
    styles = fit_hand_styles(references, enrolled_count, hands.competing_count if recipe.line_style else 0)
    conditions, labels = [], []
    for hand in range(enrolled_count):
        own = [reference.features for reference in references if reference.hand == hand]
        pooled = pooled_conditions(np.array([features.line_style.conditions for features in own]))
        pooled["pages"] = len({features.page.pixels_sha256 for features in own})  # The parts of one page count as one.
        conditions.append(pooled)
        labels.append({features.page.label for features in own})
    return _Fit(
        scorer=Scorer(hands.scored, letter_model, styles),
        conditions=np.array(conditions),
        labels=labels,
        controls=controls_of(letter_model, references, hands.enrolled),
    )


def _fit_each_way(
    recipe: Recipe, everyone: list[AttributedPage], folded: list[FoldedPage], hands: _Hands, options: TrainingOptions
) -> _Fits:
    """Step 3."""
    folds = sorted({page.fold for page in folded if page.reference.hand < len(hands.enrolled)} - {NO_FOLD})
    if len(folds) < 2:
        raise InputError("There is too little writing to learn a hand from. Give at least a few lines.", "no_writing")
    fits: _Fits = {}
    for number, fold in enumerate([None, *folds], 1):
        training = everyone if fold is None else [page.reference for page in folded if page.fold != fold]
        _log.debug("Fitting %s on %d page(s)", fit_name(fold), len(training))
        step_options = options.begin_step(f"Learning the hands ({number} of {len(folds) + 1})")
        fits[fold] = _fit(recipe, training, hands, step_options)
    return fits


def _score_held_out(fits: _Fits, folded: list[FoldedPage], hands: _Hands, device: str) -> list[HeldOut]:
    """Step 4. Of the background only the votes are needed."""
    held_out, models = [], [fit.scorer.letter_model for fit in fits.values()]
    for fold, fit in fits.items():
        for page in (page for page in folded if page.fold == fold):
            is_background = page.reference.hand >= len(hands.enrolled)
            features = page.reference.unabridged()
            try:
                scores = fit.scorer.score([features], device, votes_only=is_background)
            except InputError as error:
                if error.code != NOTHING_SCORED:
                    raise
                continue  # It holds only letters that the recipe leaves out.
            letter_classes = {model: model.letter_classes(features)[scores.character_index] for model in models}
            held_out.append(HeldOut(page, scores, letter_classes))
    return held_out


def _score_passages(fits: _Fits, pages: list[HeldOut], device: str) -> list[HeldOut]:
    """Step 4 again, for a short passage in each half of some of the longer `pages`."""
    long_pages = [page for page in pages if len(page.scores) >= _SHORTEST_PAGE_IN_PASSAGES * _PASSAGE]
    passages = []
    for page in spread_out(long_pages, _MOST_PAGES_FOR_PASSAGES):
        features = page.folded.reference.unabridged()
        characters = features.page.characters
        for middle in (len(characters) // 4, 3 * len(characters) // 4):
            passage = with_only(features.page, set(characters[middle - _PASSAGE // 2 :][:_PASSAGE]))
            scores = fits[page.folded.fold].scorer.score([features.of_passage(passage)], device)
            passages.append(HeldOut(page.folded, scores, letter_classes={}))
    return passages


def _calibrated(scorer: Scorer, held_out: list[HeldOut]) -> Scorer:
    return replace(
        scorer, temperature=fit_temperature(held_out), class_weights=class_reliabilities(held_out, scorer.letter_model)
    )


def _calibrated_arrays(fits: _Fits, overall: Scorer, held_out: list[HeldOut], enrolled_count: int) -> dict[str, Arrays]:
    """Step 5: each fit as it is stored, by its name. The `overall` scorer has been calibrated already."""
    parts = {}
    for fold, fit in fits.items():
        outside_fold = [page for page in held_out if page.folded.fold != fold]
        scorer = overall if fold is None else _calibrated(fit.scorer, outside_fold)
        lead_model = fit_lead_model([page for page in outside_fold if page.hand < enrolled_count], enrolled_count)
        parts[fit_name(fold)] = fit_to_arrays(scorer, lead_model, fit.conditions)
    return parts


def _reference_trials(pages: list[HeldOut], fits: _Fits, enrolled_count: int) -> ReferenceTrials:
    """Each held-out page of an enrolled hand, against each hand as the fit without it knew that hand."""
    styles = [page.scores.style for page in pages if page.scores.style]
    misfits = [passage_means(page.scores.misfit, WHOLE) for page in pages if page.scores.misfit is not None]
    settings = [
        [setting_between(page.scores.label, labels, "unknown") for labels in fits[page.folded.fold].labels]
        for page in pages
    ]
    return ReferenceTrials(
        hand=np.array([page.hand for page in pages], int),
        fold=np.array([page.folded.fold for page in pages], int),
        style=np.array([style.similarity for style in styles]).reshape(-1, enrolled_count),
        misfit=np.array(misfits).reshape(-1, enrolled_count),
        questioned=np.array([style.conditions for style in styles], CONDITIONS).reshape(-1, 1),
        reference=np.array([fits[page.folded.fold].conditions for page in pages], CONDITIONS).reshape(
            -1, enrolled_count
        ),
        setting=np.array(settings, str).reshape(-1, enrolled_count),
    )


def enrol(
    recipe: Recipe,
    references: list[AttributedPage],
    hand_names: tuple[str, ...],
    options: TrainingOptions,
    own_background: list[AttributedPage] | None = None,
    *,
    same_page: bool = False,
    plate_material: list[PlateMaterial] | None = None,
) -> Profile:
    """Learn the hands of the `references`, whose numbers lead into `hand_names`.

    `same_page` says that what will be questioned lies on the reference page itself, under its conditions.
    `plate_material` has an entry for each reference, and then for each page of `own_background`. Without it the profile
    keeps no pictures and no ink, and is not for saving.
    """
    recipe, enrolled_count = recipe.suited_to(references), len(hand_names)
    background = own_background or (shipped_background(references, recipe) if enrolled_count == 1 else [])
    hands = _Hands(hand_names, has_background=bool(background), own_background=bool(own_background))
    everyone = references + [replace(page, hand=enrolled_count) for page in background]

    folded = calibration_folds(everyone, recipe.folds)
    fits = _fit_each_way(recipe, everyone, folded, hands, options)
    held_out = _score_held_out(fits, folded, hands, options.device)

    overall = _calibrated(fits[None].scorer, held_out)
    held_out = [page.calibrated(overall) for page in held_out]
    parts = _calibrated_arrays(fits, overall, held_out, enrolled_count)

    of_enrolled = [page for page in held_out if page.hand < enrolled_count]
    # Parts of one page are more alike than any other page will be, unless that page is the one in question.
    fair = [page for page in of_enrolled if same_page or not page.folded.optimistic]
    parts[TRIALS] = _reference_trials(fair, fits, enrolled_count).to_arrays()
    # The other recipes are there to show their own classifiers, and some would be slow to score passages too.
    passages = _score_passages(fits, fair, options.device) if recipe.line_style else []
    parts[PASSAGE_TRIALS] = _reference_trials(passages, fits, enrolled_count).to_arrays() if passages else {}
    parts[FINGERPRINTS] = fingerprints_to_arrays([reference.page for reference in references])
    with_ink = [page for page in everyone if page.hand < hands.competing_count]
    if plate_material is not None:
        parts[PLATES] = pack_plate_material(plate_material)
        parts[INK] = pack_ink(with_ink)

    contents = ProfileContents(
        format=FORMAT,
        version=__version__,
        recipe=recipe,
        seed=options.seed,
        hands=hand_names,
        has_background=hands.has_background,
        own_background=hands.own_background,
        background_pages=len(background),
        references=unjudged_references(references, folded),
        controls={fit_name(fold): fit.controls for fold, fit in fits.items()},
        fewest_labels=min(len(labels - {None}) for labels in fits[None].labels),
        warnings=coinciding_cameras(references, hand_names),
        models={name: model_hash(name) for name in MODELS},
        stored=stored_pages(with_ink),
    )
    profile = Profile(contents, parts.__getitem__)
    profile.contents = with_judged_references(profile, references, of_enrolled)
    return profile
