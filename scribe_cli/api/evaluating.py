"""`evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..choices import Device, Protocol, Setting
from ..decision.placebo import in_words
from ..errors import InputError, UsageError
from ..evaluation.protocols import Split, splits
from ..evaluation.summary import evaluate_splits
from ..formats.manifest import read_hands
from ..formats.paths import PathLike
from ..profiles.copies import shared_writing
from ..profiles.profile import check_claim
from ..results import Evaluation
from ..scoring.recipes import load_recipe
from .outputs import input_files, protect
from .references import read_material, training_run
from .workers import check_setting, split_options

_AVERAGED = ("balanced_accuracy", "top1", "top5", "macro_f1", "eer")


def evaluate(
    hands: PathLike,
    *,
    recipe: PathLike = "default",
    protocol: Protocol = "blocks",
    test: PathLike | None = None,
    by_letter: bool = False,
    verdicts: bool | None = None,
    epochs: int | None = None,
    seed: int = 0,
    seeds: int = 1,
    setting: Setting = "unknown",
    device: Device = "auto",
    outputs: tuple[PathLike | None, ...] = (),
    **options: Any,
) -> Evaluation:
    """How well a recipe does on these hands.

    `verdicts` also calibrates within each fold. That trains several times over, so networks skip it unless asked.
    `outputs` are files that the caller means to write, checked against the inputs first.
    """
    reading, batch = split_options(options)
    if protocol not in get_args(Protocol) or seeds < 1:
        raise UsageError("--protocol is blocks, pages or samples, and --seeds at least 1.")
    check_setting(setting)
    chosen, run = load_recipe(recipe, epochs), training_run(seed, device, batch)
    references, questioned = read_hands(Path(hands)), read_hands(Path(test)) if test else []
    protect([hands, recipe, test or hands, *input_files(r.source for r in references + questioned)], *outputs)
    names = tuple(dict.fromkeys(reference.scribe for reference in references))
    if len(names) < 2:
        raise UsageError("evaluate needs at least two hands.")
    for reference in questioned:
        check_claim(reference.scribe, names)
    material = read_material(references, chosen, reading, batch, both=not test)
    if empty := set(range(len(names))) - {specimen.hand for specimen in material.labelled}:
        cause = next(failure for failure, hand in material.failures if hand in empty)
        raise InputError(f"No page of {names[min(empty)]} can be used. {cause.error.message}", cause.error.code)
    held = read_material(questioned, chosen, reading, batch, both=True, hands=names) if test else material
    if test and (both := shared_writing(held.bare, material.labelled)):
        raise InputError(f"{both.path} is in the test set and among the references.", "bad_table")

    calibrated = not chosen.is_network if verdicts is None else verdicts
    runs = []
    for each in range(seed, seed + seeds):
        found = (
            [Split(material.labelled, held.bare)] if test else splits(protocol, material.labelled, material.bare, each)
        )
        evaluation, tested = evaluate_splits(
            chosen, found, names, replace(run, seed=each), protocol="test" if test else protocol, calibrated=calibrated,
            by_letter=by_letter, failed=[hand for _, hand in held.failures], everyone=material.labelled,
            setting=setting,
        )  # fmt: skip
        runs.append(evaluation)
    result = runs[0]
    result.seeds, result.errors = seeds, [failure for failure, _ in material.failures + held.failures * bool(test)]
    for name, level in result.levels.items() if seeds > 1 else ():
        level.spread = round(float(np.std([run.levels[name].balanced_accuracy for run in runs])), 4)
        for figure in _AVERAGED:
            setattr(level, figure, round(float(np.mean([getattr(run.levels[name], figure) for run in runs])), 4))
    result.notes = in_words(list(names), result.placebo) + material.warnings
    if not test and (untested := set(range(len(names))) - {page.specimen.hand for page in tested}):
        result.notes.append(
            f"Not tested, for want of a second group of pages: {', '.join(names[n] for n in sorted(untested))}."
        )
    if protocol == "samples" and not test:
        result.notes.append(
            "Lines of one page were on both sides of the split, which flatters. Compare --protocol pages."
        )
    return result
