"""`evaluate`."""

from collections.abc import Iterator
from pathlib import Path

from ..batches.jobs import Job, input_files
from ..batches.workers import Batch
from ..choices import Device, DirectionChoice, Progress, Protocol, ReadingOptions, Setting, check_choice
from ..errors import UsageError
from ..evaluation.evaluating import Experiment, run_experiment
from ..formats.manifest import read_hands
from ..formats.paths import PathLike
from ..profiles.opening import training_options
from ..profiles.profile import check_claim
from ..profiles.references import hand_names
from ..results import Evaluation
from ..scoring.recipes import load_recipe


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
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    jobs: int | None = None,
    device: Device = "auto",
    progress: Progress | None = None,
) -> Evaluation:
    """How well does a recipe do on these hands? The keywords are the options of `scribe evaluate`.

    `verdicts` also calibrates within each fold. That trains several times over, so networks skip it unless asked.
    """
    (result,) = evaluation_job(
        hands,
        ReadingOptions(direction, sidecars),
        Batch(jobs, progress=progress),
        recipe=recipe,
        protocol=protocol,
        test=test,
        by_letter=by_letter,
        verdicts=verdicts,
        epochs=epochs,
        seed=seed,
        seeds=seeds,
        setting=setting,
        device=device,
    ).results()
    return result


def evaluation_job(
    hands: PathLike,
    reading: ReadingOptions,
    batch: Batch,
    *,
    recipe: PathLike,
    protocol: Protocol,
    test: PathLike | None,
    by_letter: bool,
    verdicts: bool | None,
    epochs: int | None,
    seed: int,
    seeds: int,
    setting: Setting,
    device: Device,
) -> Job[Evaluation]:
    check_choice("protocol", protocol, Protocol)
    check_choice("setting", setting, Setting)
    if seeds < 1:
        raise UsageError("--seeds must be at least 1.")
    loaded_recipe = load_recipe(recipe, epochs)
    experiment = Experiment(
        recipe=loaded_recipe,
        options=training_options(seed, device, batch),
        references=read_hands(Path(hands)),
        test=read_hands(Path(test)) if test else [],
        protocol=protocol,
        with_verdicts=not loaded_recipe.is_network if verdicts is None else verdicts,
        by_letter=by_letter,
        seeds=seeds,
        setting=setting,
    )
    names = hand_names(experiment.references)
    if len(names) < 2:
        raise UsageError("evaluate needs at least two hands.")
    for page in experiment.test:
        check_claim(page.scribe, names)

    def results() -> Iterator[Evaluation]:
        yield run_experiment(experiment, reading, batch)

    lists = [Path(file) for file in (hands, recipe, test) if file]
    pages = input_files(page.source for page in experiment.references + experiment.test)
    return Job(Evaluation, results, inputs=lists + pages)
