"""The building blocks after `crop`: `features`, `score` and `vote`. They share `verify`'s functions."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..choices import Device, ReadingOptions, Sentences, Setting, Vote
from ..decision.records import verification
from ..errors import InputError, UsageError
from ..formats import checksums, crops
from ..formats.files import replacing
from ..formats.manifest import scribe_name
from ..formats.paths import PathLike
from ..formats.scores_table import PLACE, read_scores
from ..formats.sources import Source, folder_pages
from ..formats.tables import BOM, csv_row
from ..page import Page
from ..profiles.profile import Profile, check_claim
from ..reading import selection
from ..reading.pages import read_page
from ..results import Verification, Written
from ..scoring.features import describe
from ..scoring.recipes import Recipe, load_recipe
from ..scoring.training_set import Arrays
from .attribution import Question, command_options
from .outputs import claimed, identity, protect
from .own_files import is_features, is_results
from .references import profile_for
from .score_columns import score_rows, scores_from, scores_header
from .workers import Batch, check_setting, split_options


def _cropped_pages(folder: PathLike) -> Iterator[tuple[Page, Path]]:
    """The pages of a crop folder with their image files, as the user has corrected them."""
    listed = crops.read_crop_folder(Path(folder))
    sources = folder_pages(os.fspath(folder)) if listed else []
    sources = [source for source in sources if source.cropped and source.cropped.kept_rows()]
    if not sources:
        raise InputError(f"{folder} holds no character crops.", "no_writing")
    for source in sources:
        yield read_page(source, ReadingOptions()), source.file


def features(
    folder: PathLike,
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    hands: PathLike | None = None,
    device: Device = "auto",
    force: bool = False,
) -> list[Written]:
    """Block 2: `features` has a row a character; the other arrays say which character.

    A network's features are its embeddings, so it needs the `hands` that it is, or was, trained on.
    """
    protect([Path(folder) / crops.TABLE, hands or folder, recipe or folder], output)
    profile = profile_for(hands, Batch(), recipe=recipe, device=device) if hands else None
    chosen = profile.contents.recipe if profile else load_recipe(recipe or "default")
    if chosen.is_network and not profile:
        raise UsageError(f"The features of {chosen.name} are learnt from references. Give them with --hands.")
    with claimed(output, is_features, force):
        return _write_features(folder, output, chosen, profile, device)


def _classifier(profile: Profile, page: Page) -> Arrays:
    shown = profile.references_shown(page)
    return profile.variant(shown[0].pixels if shown else None).model.classifier


def _write_features(
    folder: PathLike, output: PathLike, chosen: Recipe, profile: Profile | None, device: Device
) -> list[Written]:
    rows, places, results = [], [], []
    for page, _ in _cropped_pages(folder):
        described = describe(page, chosen.features)
        fitted = _classifier(profile, page) if profile else {}
        rows.append(chosen.classifier.embed(fitted, described, chosen.unit, device))
        places += [
            (page.path, page.number, line.number, word.number, c.number, c.letter or "")
            for line, word, c in page.walk()
        ]
        results.append(
            Written(
                path=page.path,
                page=page.number,
                output=str(output),
                counts={"characters": len(rows[-1])},
                warnings=page.cautions(),
            )
        )
    columns: dict[str, Any] = dict(
        zip(("path", "page", *PLACE, "letter"), map(np.array, zip(*places, strict=True)), strict=True)
    )
    with replacing(Path(output)) as scratch, scratch.open("wb") as stream:
        np.savez(stream, features=np.concatenate(rows), **columns)
    return results


def score(
    folder: PathLike,
    hands: PathLike,
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    device: Device = "auto",
    force: bool = False,
    **options: Any,
) -> list[Written]:
    """Block 3, layer 0: each character's probability for each hand, and what else a verdict needs."""
    reading, batch = split_options(options)
    protect([Path(folder) / crops.TABLE, hands], output)
    letters = selection.parse_letters(reading.letters) if reading.letters else None
    results = []
    with claimed(output, is_results, force):
        profile = profile_for(hands, batch, recipe=recipe, others=others, device=device)
        with (
            replacing(Path(output)) as scratch,
            scratch.open("w", encoding="utf-8", errors="replace", newline="") as table,
        ):
            table.write(BOM + csv_row([*scores_header(profile), checksums.COLUMN]))
            for page, image in _cropped_pages(folder):
                scores = profile.score([describe(page, profile.contents.recipe.features)], device, letters)
                table.writelines(map(checksums.checked_row, score_rows(scores, profile, str(image))))
                counts = {"characters": len(scores)}
                results.append(
                    Written(
                        path=page.path, page=page.number, output=str(output), counts=counts, warnings=page.cautions()
                    )
                )
    return results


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
    """Block 4, layers 1 and 2, on any tool's probabilities. With `hands` it also gives the verdict."""
    if vote not in (None, *get_args(Vote)):
        raise UsageError(f"There is no vote called {vote}.")
    check_setting(setting)
    claim, results = scribe_name(claim), []
    profile = profile_for(hands, Batch(), claim=claim, recipe=recipe, others=others) if hands else None
    for rows in read_scores(Path(scores)):
        check_claim(claim, profile.contents.hands if profile else rows.hands)
        table = scores_from(rows, profile)
        if not profile:
            results.append(verification(table, claim, vote or "soft", sentences))
            continue
        job = identity(profile.sha256, claim, vote, sentences, setting)
        named = {"vote": vote, "sentences": None if sentences == "lines" else sentences}
        options = command_options(
            ReadingOptions(), setting, hands=hands, claim=claim, recipe=recipe, others=others, **named
        )
        question = Question(profile.path, claim, vote, sentences, ReadingOptions(), "cpu", job, options, setting)
        result = question.answer(table, profile, Source(rows.path, Path(rows.texts("image")[0] or rows.path)))
        assert isinstance(result, Verification) and result.provenance
        result.provenance.command[1:3] = ["vote", os.fspath(scores)]
        results.append(result)
    return results
