"""Asking a bundle's question again, by the functions that the commands themselves call."""

import shutil
import tempfile
from pathlib import Path

from .. import __version__
from ..batches.workers import Batch, each_page
from ..collections.comparing import compare_pages, read_for_comparing
from ..collections.surveying import survey_pages
from ..description.describing import check_hands, description
from ..errors import InputError, UsageError
from ..formats.files import file_sha256
from ..formats.images import count_pages
from ..formats.sources import Source
from ..profiles.archive import open_profile
from ..profiles.contents import REST_OF_THE_PAGE
from ..profiles.profile import check_claim
from ..profiles.questions import Question
from ..reading import selection
from ..reports.saved import load_results
from ..results import Recheck, Result
from .agreement import points_of
from .archive import unpack
from .contents import PROFILE, RESULT, BundledPage, Contents, Options, page_folder
from .packing import save_page_alone


def _own_copy(page: BundledPage, own_files: list[Path]) -> Path:
    """The user's file with the same bytes, whatever it is called. One of the same name is tried first."""
    likeliest_first = sorted(own_files, key=lambda file: file.name != page.name)
    if found := next((file for file in likeliest_first if file_sha256(file) == page.sha256), None):
        return found
    has_its_name = any(file.name == page.name for file in own_files)
    problem = "is not the very file that was judged" if has_its_name else "is not among the files of --pages"
    raise InputError(f"{page.name} {problem}. Its SHA-256 must be {page.sha256}.", "not_found")


def _sources(contents: Contents, folder: Path, own_files: list[Path]) -> list[Source]:
    """Each is made here from checked names, so that no path in the bundle's files can lead outside its `folder`."""
    sources = []
    for number, page in enumerate(contents.pages, 1):
        place = folder / page_folder(number)
        if not contents.has_images:
            place.mkdir(parents=True, exist_ok=True)
            original = _own_copy(page, own_files)
            if count_pages(original) > 1:
                save_page_alone(original, page.page, place / page.image)
            else:
                shutil.copyfile(original, place / page.image)
        sources.append(
            Source(
                f"{page_folder(number)}/{page.image}",
                place / page.image,
                layout=place / "given" / page.layout if page.layout else None,
                label=page.label,
                only=page.only,
                text=page.text,
                passage=page.passage,
            )
        )
    return sources


def _asked_again(options: Options, sources: list[Source], folder: Path, batch: Batch) -> list[Result]:
    selection.check_options(options.writing)
    if options.command == "compare":
        return list(compare_pages(read_for_comparing(sources, options.writing, batch), batch, options.setting, ""))
    if options.command == "survey":
        return [survey_pages(sources, options.writing, batch, options.setting)]
    profile = open_profile(folder / PROFILE) if options.needs_a_profile else None
    if options.command == "describe" and profile:
        letters = selection.parse_letters(options.writing.letters) if options.writing.letters else None
        return [description(profile, check_hands(options.of, list(profile.contents.hands)), letters, [])]
    if profile and options.claim is not None:
        check_claim(options.claim, profile.contents.hands)
    question = Question(
        profile_file=profile.path if profile else None,
        claim=options.claim if profile else REST_OF_THE_PAGE,
        vote=options.vote,
        sentences=options.sentences,
        setting=options.setting if profile else "same",
        question_hash="",
        command_options=(),
        reading=options.writing,
    )
    if options.together and profile:
        return list(question.ask_together(sources, batch))
    return list(each_page(question.answer_for, sources, batch, "Scoring"))


def rechecked(file: Path, own_files: list[Path], batch: Batch) -> Recheck:
    """`own_files` are where to look for the images of a bundle that has none."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        contents = unpack(file, folder)
        if not contents.has_images and not own_files:
            names = ", ".join(dict.fromkeys(page.name for page in contents.pages[:3]))
            message = f"{file} holds no images. Give the folder with your own copies by --pages. It needs {names}"
            raise InputError(message + (" and more." if len(contents.pages) > 3 else "."), "not_found")
        sources = _sources(contents, folder, own_files)
        try:
            bundled = load_results(folder / RESULT)
            points = points_of(bundled, _asked_again(contents.options, sources, folder, batch))
        except (InputError, UsageError) as error:
            cause = str(error).replace(f"{folder}/", "")
            raise InputError(f"{file} cannot be rechecked. {cause}", "bad_bundle") from error
    return Recheck(
        path=str(file),
        agrees=bool(points) and all(point.agrees for point in points),
        asked=contents.options.command,
        bundled_by=contents.version,
        rechecked_by=__version__,
        points=points,
    )
