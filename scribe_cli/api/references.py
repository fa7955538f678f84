"""From HANDS to specimens, and from `--hands` to a profile."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..choices import ReadingOptions
from ..decision.conventions import CHOSEN
from ..errors import InputError, UsageError
from ..formats import tables
from ..formats.crops import is_crop_folder
from ..formats.manifest import Reference, check_names, read_hands
from ..formats.paths import PathLike
from ..formats.sidecars import why_unusable
from ..formats.sources import Source, expand, images_in
from ..page import Page, Script, left_out_warning
from ..profiles.archive import open_profile, open_stored, save_profile, trusting
from ..profiles.contents import MODELS
from ..profiles.copies import counted_once, shared_writing
from ..profiles.ink import unpack_ink
from ..profiles.profile import Profile, check_claim
from ..reading.pages import read_both
from ..reading.selection import check
from ..results import Failure
from ..scoring.bearings import Bearing
from ..scoring.classifiers.network import require
from ..scoring.features import Described, describe
from ..scoring.recipes import Recipe, load_recipe
from ..scoring.training_set import Run, Specimen
from ..shipped import model_hash
from .accord import each_page_in_accord
from .outputs import identity, input_hash
from .workers import Batch, failure

_BADLY_READ = "badly_read"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SCRIBE_CACHE") or user_cache_path("scribe"))


def training_run(seed: int, device: str, batch: Batch) -> Run:
    check_device(device)
    if seed < 0:
        raise UsageError("--seed must not be negative.")
    return Run(seed, device, cache_folder() / "checkpoints", lambda text: batch.progress(text, 0, None))


def check_device(device: str) -> None:
    if device not in ("auto", "cpu"):
        require("torch", "networks")
        from ..networks.devices import choose_device

        choose_device(device)


@dataclass(frozen=True, eq=False)
class Material:
    """Pages that were read. `bare` are the same without transcriptions, if those were asked for."""

    hands: tuple[str, ...]
    labelled: list[Specimen]
    bare: list[Specimen]
    failures: list[tuple[Failure, int]]
    warnings: list[str]


def _described(page: Page, recipe: Recipe) -> Described:
    described = describe(page, recipe.features)
    described.style  # noqa: B018  # made now, in the worker, and not later in the one process that enrols
    return described


def _describe(
    recipe: Recipe, reading: ReadingOptions, both: bool, source: Source
) -> tuple[tuple[Described, Described], Bearing]:
    cut, labelled = read_both(source, reading)
    described = _described(labelled, recipe)
    if not both or (cut is labelled and not any(character.letter for character in cut.characters)):
        return (described, described), Bearing.of(described)
    return (_described(cut.unlabelled(), recipe), described), Bearing.of(described)


def _reading_warnings(pages: list[Page]) -> list[str]:
    """Each warning once, with the pages that it is about, then one count of the lines that layouts left out."""
    most_named = 3

    def where(concerned: list[Page]) -> str:
        names = [page.name for page in concerned]
        return ", ".join(names) if len(names) <= most_named else f"{len(names)} of the references"

    pages_with: dict[str, list[Page]] = {}
    for page in pages:
        labelled = any(character.letter for character in page.characters)  # then a few odd lines are no concern
        for warning in page.warnings + (() if labelled else page.unaligned):
            pages_with.setdefault(warning, []).append(page)
    warnings = [f"{where(concerned)}: {warning}" for warning, concerned in pages_with.items()]
    if counted := [page for page in pages if page.left_out]:
        left_out = sum((Counter(page.left_out) for page in counted), Counter[str]())
        warnings.append(f"{where(counted)}: {left_out_warning(left_out)}")
    return warnings


def read_material(
    references: list[Reference],
    recipe: Recipe,
    reading: ReadingOptions,
    batch: Batch,
    both: bool = False,
    hands: tuple[str, ...] = (),
) -> Material:
    check(reading)
    hands = hands or tuple(dict.fromkeys(reference.scribe for reference in references))
    warnings, failures = check_names(list(hands)), []
    labelled: list[Specimen] = []
    bare: list[Specimen] = []
    sources, scribes = [each.source for each in references], [each.scribe for each in references]
    work = partial(_describe, recipe, reading, both)
    pages = each_page_in_accord(work, sources, batch, "Reading the references", scribes)
    for reference, found in zip(references, pages, strict=True):
        hand = hands.index(reference.scribe)
        if (
            not isinstance(found, Failure)
            and (coverage := found[1].page.coverage)
            and coverage.read < CHOSEN.least_read
        ):
            found = failure(reference.source, _BADLY_READ, f"Only {coverage.in_words()}")
        if isinstance(found, Failure):
            failures.append((found, hand))
            continue
        bare.append(Specimen(found[0], hand, reference.group))
        labelled.append(Specimen(found[1], hand, reference.group))
    warnings += _reading_warnings([specimen.described.page for specimen in labelled])
    groups, repeated = counted_once(labelled, hands)
    labelled, bare = ([replace(each[n], group=group) for n, group in groups.items()] for each in (labelled, bare))
    return Material(hands, labelled, bare, failures, warnings + repeated)


def complete(material: Material) -> Material:
    """A profile that silently lacked some references would mislead. Blank and badly read leaves are named instead."""
    if broken := [each for each, _ in material.failures if each.error.code not in ("no_writing", _BADLY_READ)]:
        more = f" ({len(broken) - 1} more cannot be used: {', '.join(f.path for f in broken[1:6])})" * (len(broken) > 1)
        raise InputError(f"Reference {broken[0].path}: {broken[0].error.message}{more}", broken[0].error.code)
    if empty := set(range(len(material.hands))) - {specimen.hand for specimen in material.labelled}:
        name = material.hands[min(empty)]
        for each, hand in material.failures:
            if hand == min(empty) and each.error.code == _BADLY_READ:
                raise InputError(f"No page of {name} was read well. {each.path}: {each.error.message}", _BADLY_READ)
        raise InputError(f"No writing was found on any page of {name}.", "no_writing")
    for each, _ in material.failures:
        blank = each.error.code == "no_writing"
        why = "has no writing, and was passed over." if blank else f"was read badly, and left out. {each.error.message}"
        material.warnings.append(f"{Path(each.path).name} {why}")
    return material


def build_profile(
    references: list[Reference],
    others: list[Reference],
    recipe: Recipe,
    reading: ReadingOptions,
    run: Run,
    batch: Batch,
) -> Profile:
    from ..profiles.enrolment import enrol

    material = complete(read_material(references, recipe, reading, batch))
    background = complete(read_material(others, recipe, reading, batch)).labelled if others else []
    if shared := shared_writing(background, material.labelled):
        raise InputError(f"{shared.path} is both a reference and one of --others.", "bad_table")
    profile = enrol(recipe, material.labelled, material.hands, run, background)
    profile.contents.warnings.extend(material.warnings)
    return profile


def refitted(file: Path, recipe: Recipe | None, run: Run) -> Profile:
    """A profile enrolled again, from the ink that it keeps, under this release's models."""
    from ..profiles.enrolment import enrol

    old = open_stored(file)
    contents, recipe = old.contents, recipe or old.contents.recipe
    if not contents.stored:
        raise UsageError(f"{file} keeps no ink to learn from. Enrol its references again, from their list or folder.")
    specimens = []
    with trusting(file):
        ink, copies = old.load("ink"), old.load("copies")
        fingerprints = dict(enumerate(np.split(copies["words"], copies["ends"][:-1])))
        for number, lines in unpack_ink(ink["table"], ink["pixels"], ink["letters"].tolist()):
            about = contents.stored[number]
            page = Page(
                about.name,
                about.page,
                (0, 0),
                about.pixels,
                Script(about.direction, about.joined),
                about.letter_height,
                lines,
            )
            page = replace(page, label=about.label, fingerprint=fingerprints.get(number))
            specimens.append(Specimen(describe(page, recipe.features), about.hand, str(about.group)))
    enrolled = [specimen for specimen in specimens if specimen.hand < len(contents.hands)]
    return enrol(recipe, enrolled, contents.hands, run, specimens[len(enrolled) :])


def read_others(others: PathLike | None) -> list[Reference]:
    """The scholar's own background: HANDS, or simply a folder or list of pages by no enrolled hand."""
    if others is None:
        return []
    if Path(others).is_dir() and not (images_in(Path(others)) or is_crop_folder(Path(others))):
        return read_hands(Path(others))
    return [Reference(source, "others", str(source.file)) for source in expand(others)]


def _fingerprint(references: list[Reference], *settings: object) -> str:
    """A hash of all that an enrolment depends on. Groups count by their order, since by default they are paths."""
    groups = {group: n for n, group in enumerate(dict.fromkeys(r.group for r in references))}
    listed = [(r.scribe, groups[r.group], r.source.file.name, r.source.problem) for r in references]
    return identity(settings, listed, [model_hash(name) for name in MODELS]) + input_hash(r.source for r in references)


def is_profile(hands: PathLike) -> bool:
    file = Path(hands)
    return not (file.is_dir() or file.suffix.lower() in (*tables.SUFFIXES, ".txt") or why_unusable(file))


def profile_for(
    hands: PathLike,
    batch: Batch,
    *,
    claim: str | None = None,
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    reading: ReadingOptions = ReadingOptions(),
    device: str = "auto",
) -> Profile:
    """The profile that `hands` is, or one enrolled from it on the spot and cached by the content of its files."""
    check_device(device)
    if is_profile(hands):
        profile = open_profile(Path(hands))
        if others is not None or (recipe is not None and load_recipe(recipe).name != profile.contents.recipe.name):
            raise UsageError("--recipe and --others are fixed when a profile is made. Give them to scribe enroll.")
        return profile
    references, background, chosen = read_hands(Path(hands)), read_others(others), load_recipe(recipe or "default")
    names = list(dict.fromkeys(reference.scribe for reference in references))
    check_names(names)
    if claim is not None:
        check_claim(claim, names)
    reading = ReadingOptions(reading.direction, reading.sidecars)
    file = cache_folder() / f"{_fingerprint(references + background, len(background), chosen, reading)}.scribe"
    try:
        return open_profile(file)
    except InputError:
        save_profile(
            build_profile(references, background, chosen, reading, training_run(0, device, batch), batch), file
        )
        return open_profile(file)
