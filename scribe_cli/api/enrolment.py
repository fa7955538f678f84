"""`enroll`, `info` and `recipes`."""

from pathlib import Path
from typing import Any

import numpy as np

from ..choices import Device
from ..errors import UsageError
from ..formats.manifest import read_hands
from ..formats.paths import PathLike
from ..profiles.archive import open_profile, save_profile
from ..profiles.contents import ALL
from ..results import HandInfo, ProfileInfo, RecipeInfo
from ..scoring.recipes import load_recipe, recipe_files
from .outputs import claimed, input_files, protect
from .own_files import is_profile as is_our_profile
from .references import build_profile, is_profile, read_others, refitted, training_run
from .workers import split_options


def enroll(
    hands: PathLike,
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    others: PathLike | None = None,
    device: Device = "auto",
    force: bool = False,
    **options: Any,
) -> ProfileInfo:
    """Learn the hands in a CSV or a folder, and save them as a profile. Given a profile, learn again from its ink."""
    reading, batch = split_options(options)
    chosen, run = load_recipe(recipe or "default", epochs), training_run(seed, device, batch)
    again = Path(hands).suffix.lower() == ".scribe" and is_profile(hands)
    if again and others is not None:
        raise UsageError("A profile is enrolled again with the background that it has, and takes no --others.")
    references, background = [] if again else read_hands(Path(hands)), read_others(others)
    protect([hands, recipe or hands, others or hands, *input_files(r.source for r in references + background)], output)
    with claimed(output, is_our_profile, force):
        if again:
            save_profile(refitted(Path(hands), chosen if recipe else None, run), Path(output))
        else:
            save_profile(build_profile(references, background, chosen, reading, run, batch), Path(output))
        return info(output)


def info(profile: PathLike) -> ProfileInfo:
    """What is in a profile, and how its hands fared when held out."""
    opened = open_profile(Path(profile))
    contents, hands = opened.contents, []
    for hand, name in enumerate(contents.hands):
        pages = [page for page in contents.references if page.hand == hand]
        scores = [page.votes[hand] for page in pages if page.votes]
        held_out = round(float(np.mean(scores)), 4) if scores else None
        hands.append(
            HandInfo(name, len(pages), sum(p.characters for p in pages), sum(p.transcribed for p in pages), held_out)
        )
    return ProfileInfo(
        path=str(profile),
        sha256=opened.sha256,
        format=contents.format,
        version=contents.version,
        recipe=contents.recipe.name,
        hands=hands,
        letters=[name for name in opened.variant().model.recogniser.names if name[:1].isalpha()],
        placebo=contents.controls[ALL],
        notes=opened.notes(),
        warnings=contents.warnings,
    )


def recipes() -> list[RecipeInfo]:
    """The recipes that ship with scribe."""
    found = [(load_recipe(name), file) for name, file in recipe_files().items()]
    return [RecipeInfo(name=r.name, unit=r.unit, description=r.description, file=str(file)) for r, file in found]
