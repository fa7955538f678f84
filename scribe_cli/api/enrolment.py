"""`enroll`, `info` and `recipes`."""

from pathlib import Path

from ..batches.jobs import input_files
from ..batches.workers import Batch
from ..choices import Device, DirectionChoice, Progress, ReadingOptions
from ..collections.indexing import index_info
from ..errors import UsageError
from ..formats.index_file import names_an_index, open_index
from ..formats.manifest import read_hands
from ..formats.paths import PathLike
from ..outputs.guards import protect, right_to_write
from ..outputs.own_files import is_profile
from ..page import Zone
from ..profiles.archive import open_profile, save_profile
from ..profiles.building import profile_of_references, profile_of_stored_ink
from ..profiles.opening import names_a_profile, training_options
from ..profiles.references import list_background
from ..results import IndexInfo, ProfileInfo, RecipeInfo
from ..scoring.recipes import load_recipe, recipe_files


def enroll(
    hands: PathLike,
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    others: PathLike | None = None,
    zone: Zone = "main",
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    force: bool = False,
    jobs: int | None = None,
    device: Device = "auto",
    progress: Progress | None = None,
) -> ProfileInfo:
    """Learn the hands in a list or a folder, and save them as a profile. Given a profile, learn again from its ink.

    The keywords are the options of `scribe enroll`.
    """
    reading, batch = ReadingOptions(direction, sidecars, zone), Batch(jobs, progress=progress)
    loaded_recipe, options = load_recipe(recipe or "default", epochs), training_options(seed, device, batch)
    from_profile = Path(hands).suffix.lower() == ".scribe" and names_a_profile(hands)
    if from_profile and others is not None:
        raise UsageError("A profile is enrolled again with the background that it has, and takes no --others.")
    references = [] if from_profile else read_hands(Path(hands))
    background = list_background(others)
    protect([hands, recipe, others, *input_files(page.source for page in references + background)], output)
    with right_to_write(output, is_profile, force):
        if from_profile:
            profile = profile_of_stored_ink(Path(hands), loaded_recipe if recipe else None, options)
        else:
            profile = profile_of_references(references, background, loaded_recipe, reading, options, batch)
        save_profile(profile, Path(output))
        return open_profile(Path(output)).info(str(output))


def info(profile: PathLike) -> ProfileInfo | IndexInfo:
    """What is in a profile, and how its hands fared when they were held out. Or what is in an index."""
    if names_an_index(profile):
        with open_index(Path(profile)) as index:
            return index_info(index, str(profile))
    return open_profile(Path(profile)).info(str(profile))


def recipes() -> list[RecipeInfo]:
    """The recipes that ship with scribe."""
    loaded = {file: load_recipe(name) for name, file in recipe_files().items()}
    return [
        RecipeInfo(name=recipe.name, unit=recipe.unit, description=recipe.description, file=str(file))
        for file, recipe in loaded.items()
    ]
