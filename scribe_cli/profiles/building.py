"""The three things that a profile is built from: listed references, another profile's ink, or the rest of a page."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ..batches.workers import Batch
from ..choices import ReadingOptions
from ..errors import InputError, UsageError
from ..formats.manifest import Reference
from ..formats.sources import Source
from ..page import Page
from ..reading import selection
from ..reading.finding import listed_passage
from ..reading.pages import read_page
from ..scoring.features import extract_features
from ..scoring.recipes import Recipe, load_recipe
from ..scoring.training_set import AttributedPage, TrainingOptions
from .archive import damaged_on_error, open_stored
from .contents import FINGERPRINTS, REST_OF_THE_PAGE
from .copies import fingerprints_from_arrays, first_also_among
from .enrolment import enrol
from .kept_pages import kept_pages
from .plate_material import plate_material_of
from .profile import Profile
from .references import ReferenceSet, read_references, usable_references


def profile_of_references(
    references: list[Reference],
    background: list[Reference],
    recipe: Recipe,
    reading: ReadingOptions,
    options: TrainingOptions,
    batch: Batch,
) -> Profile:
    """Read the listed pages, and enrol their hands. The scholar's own `background` may be empty."""
    with tempfile.TemporaryFile() as scratch:
        # A recipe for whole pages or lines learns from every one, and not from a bounded number of characters.
        shelf = scratch if recipe.unit == "character" else None
        own = usable_references(read_references(references, recipe, reading, batch, shelf=shelf))
        source_of = _sources_by_page(own, references)
        others = []
        if background:
            read = usable_references(read_references(background, recipe, reading, batch, shelf=shelf))
            others = [replace(page, hand=len(own.hands)) for page in read.labelled]
            source_of |= _sources_by_page(read, background)
        if in_both := first_also_among(others, own.labelled):
            raise InputError(f"{in_both.path} is both a reference and one of --others.", "bad_table")
        plate_material = plate_material_of(own.labelled + others, source_of)
        profile = enrol(recipe, own.labelled, own.hands, options, others, plate_material=plate_material)
    profile.contents.warnings.extend(own.warnings)
    return profile


def _sources_by_page(read: ReferenceSet, listed: list[Reference]) -> dict[Page, Source]:
    return {reference.page: listed[row].source for reference, row in zip(read.labelled, read.rows, strict=True)}


def profile_of_stored_ink(file: Path, recipe: Recipe | None, options: TrainingOptions) -> Profile:
    """A profile enrolled again from the ink that it keeps, under this release's models. By default, by its recipe."""
    old = open_stored(file)
    kept = kept_pages(old)
    if not kept:
        raise UsageError(f"{file} keeps no ink to learn from. Enrol its references again, from their list or folder.")
    recipe, hands = recipe or old.contents.recipe, old.contents.hands
    with damaged_on_error(file):
        fingerprints = dict(enumerate(fingerprints_from_arrays(old.load(FINGERPRINTS))))
        pages = [
            AttributedPage(
                extract_features(replace(each.page, fingerprint=fingerprints.get(each.number)), recipe.features),
                each.hand,
                str(each.group),
            )
            for each in kept
        ]
    references = [page for page in pages if page.hand < len(hands)]
    background = [page for page in pages if page.hand >= len(hands)]
    return enrol(recipe, references, hands, options, background, plate_material=[each.plate_material for each in kept])


def _rest_of_page(source: Source, reading: ReadingOptions, chosen: Page) -> Page:
    """The main text of a page, less the `chosen` writing."""
    whole = read_page(replace(source, passage=None), ReadingOptions(reading.direction, reading.sidecars))
    if reading.passage or listed_passage(source, reading):
        boxes = [word.box for line in chosen.lines for word in line.words]
        return selection.keep(whole, lambda _line, _word, character: not selection.in_any(boxes, character))
    if reading.region:
        outline = selection.parse_region(reading.region)
        return selection.keep(whole, lambda _line, _word, character: not selection.within(outline, character))
    if reading.zone == "main":
        taken = {(line.number, word.number) for line, word, _ in chosen.walk()}
        return selection.keep(whole, lambda line, word, _character: (line.number, word.number) not in taken)
    return whole


def profile_of_the_rest(source: Source, reading: ReadingOptions, chosen: Page, pictured: bool = False) -> Profile:
    """The rest of a page, enrolled as one hand for the `chosen` writing to be weighed against."""
    # With its own hash, the page would be known for a reference, and the chosen writing would get no verdict.
    rest = replace(_rest_of_page(source, reading, chosen), pixels_sha256="rest", fingerprint=None)
    recipe = load_recipe("default")
    reference = AttributedPage(extract_features(rest, recipe.features), hand=0, group="rest")
    plate_material = plate_material_of([reference], {rest: source}) if pictured else None
    return enrol(
        recipe, [reference], (REST_OF_THE_PAGE,), TrainingOptions(), same_page=True, plate_material=plate_material
    )
