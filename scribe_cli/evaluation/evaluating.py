"""`evaluate`, from listed references to its result."""

from dataclasses import dataclass, replace

import numpy as np

from ..batches.workers import Batch
from ..choices import Protocol, ReadingOptions, Setting
from ..decision.placebo import placebo_notes
from ..errors import InputError
from ..formats.manifest import Reference
from ..profiles.copies import first_also_among
from ..profiles.references import ReferenceSet, read_references
from ..results import Evaluation
from ..scoring.recipes import Recipe
from ..scoring.training_set import TrainingOptions
from .protocols import Split, splits_of
from .summary import evaluate_splits

_AVERAGED_OVER_SEEDS = ("balanced_accuracy", "top1", "top5", "macro_f1", "eer")
_DECIMALS = 4


@dataclass(frozen=True)
class Experiment:
    """What to test, and how.

    With `test` pages, those are held out and the `protocol` plays no part. With `with_verdicts`, the verdicts are
    tested too. It is repeated with so many `seeds`, from that of the `options` up.
    """

    references: list[Reference]
    test: list[Reference]
    recipe: Recipe
    options: TrainingOptions
    protocol: Protocol
    with_verdicts: bool
    by_letter: bool
    seeds: int
    setting: Setting


def _refuse_empty_hand(references: ReferenceSet) -> None:
    if (empty := references.first_empty_hand()) is not None:
        cause = next(failure.error for failure, hand in references.failed if hand == empty)
        raise InputError(f"No page of {references.hands[empty]} can be used. {cause.message}", cause.code)


def _averaged(repeats: list[Evaluation]) -> Evaluation:
    """The first result, with the mean of each accuracy over all of them, and the spread of the balanced one."""
    result = repeats[0]
    result.seeds = len(repeats)
    if len(repeats) > 1:
        for name, level in result.levels.items():
            levels = [repeat.levels[name] for repeat in repeats]
            level.spread = round(float(np.std([one.balanced_accuracy for one in levels])), _DECIMALS)
            for figure in _AVERAGED_OVER_SEEDS:
                setattr(level, figure, round(float(np.mean([getattr(one, figure) for one in levels])), _DECIMALS))
    return result


def _notes_on_protocol(result: Evaluation) -> list[str]:
    notes = []
    tested = {page.scribe for page in result.pages}
    if untested := [hand for hand in result.hands if hand not in tested]:
        notes.append(f"Not tested, for want of a second group of pages: {', '.join(untested)}.")
    if result.protocol == "samples":
        notes.append("Lines of one page were on both sides of the split, which flatters. Compare --protocol pages.")
    return notes


def run_experiment(experiment: Experiment, reading: ReadingOptions, batch: Batch) -> Evaluation:
    recipe = experiment.recipe
    training = read_references(experiment.references, recipe, reading, batch, bare_too=not experiment.test)
    _refuse_empty_hand(training)
    held_out, failed = training, training.failed
    if experiment.test:
        held_out = read_references(experiment.test, recipe, reading, batch, bare_too=True, hands=training.hands)
        failed = training.failed + held_out.failed
        if in_both := first_also_among(held_out.bare, training.labelled):
            raise InputError(f"{in_both.path} is in the test set and among the references.", "bad_table")

    def with_seed(seed: int) -> Evaluation:
        if experiment.test:
            splits = [Split(training.labelled, held_out.bare)]
        else:
            splits = splits_of(experiment.protocol, training.labelled, training.bare, seed)
        return evaluate_splits(
            recipe,
            splits,
            training.hands,
            replace(experiment.options, seed=seed),
            protocol="test" if experiment.test else experiment.protocol,
            with_verdicts=experiment.with_verdicts,
            by_letter=experiment.by_letter,
            unread_hands=[hand for _, hand in held_out.failed],
            all_references=training.labelled,
            setting=experiment.setting,
        ).result

    result = _averaged([with_seed(experiment.options.seed + number) for number in range(experiment.seeds)])
    result.errors = [failure for failure, _ in failed]
    result.notes = placebo_notes(result.hands, result.placebo) + training.warnings
    if experiment.seeds > 1:
        result.notes.append("The accuracies are means over the seeds. Every other figure is that of the first seed.")
    if not experiment.test:
        result.notes += _notes_on_protocol(result)
    return result
