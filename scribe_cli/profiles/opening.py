"""From `--hands` to a profile: the file that it names, or references that are enrolled on the spot and cached."""

import logging
from pathlib import Path

from ..batches.jobs import input_hash, short_hash
from ..batches.workers import Batch
from ..choices import ReadingOptions
from ..errors import InputError, UsageError
from ..formats import tables
from ..formats.credits import citation_of
from ..formats.files import cache_folder
from ..formats.manifest import Reference, check_names, read_hands
from ..formats.paths import PathLike
from ..formats.sidecars import why_unusable
from ..scoring.classifiers.network import require
from ..scoring.recipes import load_recipe, recipe_files
from ..scoring.training_set import TrainingOptions
from ..shipped import model_hash
from .archive import open_profile, save_profile
from .contents import MODELS
from .profile import Profile, check_claim
from .references import hand_names, list_background

_log = logging.getLogger(__name__)


def check_device(device: str) -> None:
    """Refuse a GPU that this computer lacks, before any work."""
    if device not in ("auto", "cpu"):
        require("torch", "networks")
        from ..networks.devices import choose_device

        choose_device(device)


def training_options(seed: int, device: str, batch: Batch) -> TrainingOptions:
    """The options as a command gives them, checked. A network's checkpoints go into the cache."""
    check_device(device)
    if seed < 0:
        raise UsageError("--seed must not be negative.")
    return TrainingOptions(seed, device, checkpoints=cache_folder() / "checkpoints", announce=batch.report_progress)


def names_a_profile(hands: PathLike) -> bool:
    """Whether `hands` is to be opened as a profile, being neither a folder nor a list."""
    file = Path(hands)
    return not (file.is_dir() or file.suffix.lower() in (*tables.SUFFIXES, ".txt") or why_unusable(file))


def _cache_file(references: list[Reference], *settings: object) -> Path:
    """A file named by all that an enrolment depends on. Groups count by their order, since they may be paths."""
    groups = list(dict.fromkeys(reference.group for reference in references))
    number_of_group = {group: number for number, group in enumerate(groups)}
    rows = [
        (
            reference.scribe,
            number_of_group[reference.group],
            reference.source.file.name,
            reference.source.problem,
            citation_of(reference.source, ""),
        )
        for reference in references
    ]
    question = short_hash(settings, rows, [model_hash(name) for name in MODELS])
    return cache_folder() / f"{question}{input_hash(reference.source for reference in references)}.scribe"


def _is_recipe_of(profile: Profile, recipe: PathLike) -> bool:
    """A shipped recipe is known by its name, since its keys change between releases. A file must match in every key."""
    if str(recipe) in recipe_files():
        return str(recipe) == profile.contents.recipe.name
    return load_recipe(recipe) == profile.contents.recipe


def profile_for(
    hands: PathLike,
    batch: Batch = Batch(),
    *,
    claim: str | None = None,
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    reading: ReadingOptions = ReadingOptions(),
    device: str = "auto",
) -> Profile:
    """The profile that `hands` names or lists. A `claim` on none of its hands is refused, before any enrolment."""
    check_device(device)
    if names_a_profile(hands):
        profile = open_profile(Path(hands))
        if others is not None or (recipe is not None and not _is_recipe_of(profile, recipe)):
            raise UsageError("--recipe and --others are fixed when a profile is made. Give them to scribe enroll.")
        if claim is not None:
            check_claim(claim, profile.contents.hands)
        return profile

    references, background = read_hands(Path(hands)), list_background(others)
    loaded_recipe = load_recipe(recipe or "default")
    check_names(list(hand_names(references)))
    if claim is not None:
        check_claim(claim, hand_names(references))
    # The references are read whole, whichever part of the questioned pages was chosen.
    reading = ReadingOptions(reading.direction, reading.sidecars)
    file = _cache_file(references + background, len(background), loaded_recipe, reading)
    try:
        return open_profile(file)
    except InputError:
        _log.debug("Enrolling %s, which the cache does not hold, into %s", hands, file)
    from .building import profile_of_references  # Enrolment takes time to load, and is seldom needed here.

    options = training_options(0, device, batch)
    save_profile(profile_of_references(references, background, loaded_recipe, reading, options, batch), file)
    return open_profile(file)
