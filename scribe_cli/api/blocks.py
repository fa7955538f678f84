"""The building blocks after `crop`: `features`, `score` and `vote`. They share `verify`'s functions."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..batches.jobs import short_hash
from ..batches.workers import Batch
from ..choices import Device, Progress, ReadingOptions, Sentences, Setting, Vote
from ..decision.attribution import votes_without_verdict
from ..decision.scores import Scores
from ..errors import InputError, UsageError
from ..formats import crops
from ..formats.manifest import scribe_name
from ..formats.paths import PathLike
from ..formats.scores_table import read_scores
from ..formats.sources import Source, folder_pages
from ..outputs.features_file import write_features
from ..outputs.guards import protect, right_to_write
from ..outputs.own_files import is_features, is_results
from ..outputs.scores_file import scores_for_verdict, scores_for_votes, write_scores
from ..page import Page
from ..profiles.opening import profile_for
from ..profiles.profile import check_claim
from ..profiles.questions import Question, command_options
from ..reading import selection
from ..reading.pages import read_page
from ..results import Verification, Written
from ..scoring.features import extract_features
from ..scoring.recipes import load_recipe
from .attribution import check_voting


def _cropped_pages(folder: PathLike) -> Iterator[tuple[Page, Path]]:
    """The pages of a crop folder, as the user has corrected them, each with the file of its image."""
    sources = folder_pages(os.fspath(folder)) if crops.read_crop_folder(Path(folder)) else []
    sources = [source for source in sources if source.cropped and source.cropped.kept_rows()]
    if not sources:
        raise InputError(f"{folder} holds no character crops.", "no_writing")
    for source in sources:
        yield read_page(source, ReadingOptions()), source.file


def _written(page: Page, output: PathLike, characters: int) -> Written:
    counts = {"characters": characters}
    return Written(path=page.path, page=page.number, output=str(output), counts=counts, warnings=page.cautions())


def features(
    folder: PathLike,
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    hands: PathLike | None = None,
    device: Device = "auto",
    force: bool = False,
) -> list[Written]:
    """Block 2: save the features of each character in a crop folder, as an `.npz`.

    A network's features are its embeddings, so it needs the `hands` that it is, or was, trained on.
    """
    protect([Path(folder) / crops.TABLE, hands, recipe], output)
    profile = profile_for(hands, recipe=recipe, device=device) if hands else None
    loaded_recipe = profile.contents.recipe if profile else load_recipe(recipe or "default")
    if loaded_recipe.is_network and not profile:
        raise UsageError(f"The features of {loaded_recipe.name} are learnt from references. Give them with --hands.")
    written = []

    def rows_of_each_page() -> Iterator[tuple[Page, np.ndarray]]:
        for page, _ in _cropped_pages(folder):
            fitted = profile.fitted_for(profile.copy_of([page])).scorer.letter_model.classifier if profile else {}
            page_features = extract_features(page, loaded_recipe.features)
            rows = loaded_recipe.classifier.classified_rows(fitted, page_features, loaded_recipe.unit, device)
            written.append(_written(page, output, len(rows)))
            yield page, rows

    with right_to_write(output, is_features, force):
        write_features(Path(output), rows_of_each_page())
    return written


def score(
    folder: PathLike,
    hands: PathLike,
    output: PathLike,
    *,
    letters: str | None = None,
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    force: bool = False,
    jobs: int | None = None,
    device: Device = "auto",
    progress: Progress | None = None,
) -> list[Written]:
    """Block 3: save each character's probability for each hand, and what else a verdict needs, as a CSV."""
    protect([Path(folder) / crops.TABLE, hands, recipe, others], output)
    chosen_letters = selection.parse_letters(letters) if letters else None
    written: list[Written] = []

    def scores_of_each_page() -> Iterator[tuple[Scores, Path]]:
        for page, image in _cropped_pages(folder):
            scores = profile.score([extract_features(page, profile.contents.recipe.features)], device, chosen_letters)
            written.append(_written(page, output, len(scores)))
            yield scores, image

    with right_to_write(output, is_results, force):
        profile = profile_for(hands, Batch(jobs, progress=progress), recipe=recipe, others=others, device=device)
        write_scores(Path(output), profile, scores_of_each_page())
    return written


def vote(
    scores: PathLike,
    claim: str,
    *,
    hands: PathLike | None = None,
    vote: Vote | None = None,
    sentences: Sentences = "lines",
    setting: Setting = "unknown",
    recipe: PathLike | None = None,
    others: PathLike | None = None,
) -> list[Verification]:
    """Block 4: vote any tool's probabilities up to words, sentences and the page. With `hands`, give the verdict."""
    check_voting(vote, sentences, setting)
    claim = scribe_name(claim)
    results = []
    if not hands:
        for rows in read_scores(Path(scores)):
            check_claim(claim, rows.hands)
            results.append(votes_without_verdict(scores_for_votes(rows), claim, vote or "soft", sentences))
        return results

    profile = profile_for(hands, claim=claim, recipe=recipe, others=others)
    options = command_options(
        ReadingOptions(), setting, vote, sentences, hands=os.fspath(hands), claim=claim, recipe=recipe, others=others
    )
    question_hash = short_hash(profile.sha256, claim, vote, sentences, setting)
    question = Question(profile.path, claim, vote, sentences, setting, question_hash, options)
    command = ["scribe", "vote", os.fspath(scores), *options]
    for rows in read_scores(Path(scores)):
        source = Source(rows.path, Path(rows.texts("image")[0] or rows.path))
        answer = question.answer(scores_for_verdict(rows, profile), profile, command, source)
        assert isinstance(answer, Verification)
        results.append(answer)
    return results
