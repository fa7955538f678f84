"""The building blocks, one at a time: `crop`, `features`, `score` and `vote`. They share `verify`'s functions."""

import os
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..choices import Device, Sentences, Vote, Writing
from ..decision.records import verification
from ..decision.scores import Scores
from ..errors import InputError, UsageError
from ..formats import crops
from ..formats.files import replacing
from ..formats.images import read_image
from ..formats.manifest import scribe_name
from ..formats.page_xml import page_xml
from ..formats.scores_table import BOX, PLACE, PageRows, read_scores
from ..formats.sources import PathLike, Source, expand
from ..formats.tables import BOM, csv_row
from ..profiles.profile import Profile, check_claim
from ..reading import selection
from ..reading.pages import read_page
from ..reports.overlay import ContactSheets, overlay
from ..results import Failure, Verification, Written
from ..scoring.features import describe
from ..scoring.recipes import load_recipe
from .attribution import Question
from .outputs import as_list, identity, protect
from .references import profile_for
from .workers import Batch, each_page, split_options

_OURS = ".scribe-crops"  # marks a page's folder as one that crop may clear


def _names(sources: list[Source]) -> dict[Source, str]:
    """A folder name for each page, told apart even where a file system ignores case."""
    names: dict[Source, str] = {}
    taken = {"letters"}
    for source in dict.fromkeys(sources):
        stem = crops.safe_name(source.file.stem) + f"-p{source.page}" * (source.pages > 1)
        names[source] = next(
            n for k in range(len(taken) + 1) if (n := stem + f"-{k + 1}" * bool(k)).casefold() not in taken
        )
        taken.add(names[source].casefold())
    return names


def _crop_page(
    root: Path, names: dict[Source, str], writing: Writing, source: Source
) -> tuple[Written, list[str], list[Any]]:
    page, name = read_page(source, writing), names[source]
    if writing.letters:
        wanted = selection.parse_letters(writing.letters)
        page = selection.keep(page, lambda _, __, character: character.letter in wanted)
    xml = root / f"{name}.xml"
    try:
        if (root / name / _OURS).exists():
            shutil.rmtree(root / name)
        rows = crops.write_crops(page, root, name, source.file)
        (root / name / _OURS).touch()
    except OSError as error:
        raise InputError(f"{root / name} cannot be written: {error.strerror}.", "unwritable") from error
    # Corrected XML that is being read back is the scholar's work, and stays as it is.
    if not (source.layout and xml.exists() and xml.samefile(source.layout)):
        with replacing(xml) as scratch:
            scratch.write_bytes(page_xml(page, str(source.file)))
    with replacing(root / f"{name}.overlay.png") as scratch:
        overlay(read_image(source.file, source.page, "RGB"), page).save(scratch, compress_level=2)
    letters = [(character.letter, character.ink) for character in page.characters if character.letter]
    counts = {"lines": len(page.lines), "words": sum(len(line.words) for line in page.lines), "characters": len(rows)}
    written = Written(
        path=source.path, page=source.page, output=str(root / name), counts=counts | {"labelled": len(letters)}
    )
    written.warnings = list(page.warnings)
    return written, rows, letters


def crop(
    pages: PathLike | Iterable[PathLike], output: PathLike, *, sheets: bool = False, **options: Any
) -> list[Written | Failure]:
    """Block 1: a PNG a character, `characters.csv`, PAGE XML and an overlay. `sheets` adds one for each letter."""
    writing, batch = split_options(options)
    root, sources = Path(output).absolute(), expand(pages)
    if root.exists() and (
        not root.is_dir() or any(os.path.exists(s.file) and root.samefile(s.file.parent) for s in sources)
    ):
        raise UsageError(f"{output} is a file, or holds the images themselves. Give crop a folder of its own.")
    names = _names(sources)
    if inside := [
        s for s in sources if any(root / name in s.file.parents for name in set(names.values()) & set(s.file.parts))
    ]:
        raise UsageError(f"{inside[0].path} lies where crop would write. Choose another folder.")
    protect(as_list(pages), root / crops.TABLE)
    results: list[Written | Failure] = []
    contact = ContactSheets()
    with (
        replacing(root / crops.TABLE) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as table,
    ):
        table.write(BOM + csv_row(crops.COLUMNS))
        for found in each_page(partial(_crop_page, root, names, writing), list(names), batch, "Cropping"):
            results.append(found if isinstance(found, Failure) else found[0])
            if not isinstance(found, Failure):
                table.writelines(found[1])
                contact.add(found[2])
        if not any(isinstance(result, Written) for result in results):
            table.close()
            scratch.unlink()
    for letter, sheet in contact.sheets() if sheets else ():
        with replacing(
            root / "letters" / f"{'-'.join(f'{ord(c):04X}' for c in letter)}-{crops.safe_name(letter)}.png"
        ) as scratch:
            sheet.save(scratch)
    return results


def features(
    folder: PathLike,
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    hands: PathLike | None = None,
    device: Device = "auto",
) -> list[Written]:
    """Block 2: `features` has a row a character; the other arrays say which character.

    A network's features are its embeddings, so it needs the `hands` that it is, or was, trained on.
    """
    protect([Path(folder) / crops.TABLE, hands or folder, recipe or folder], output)
    profile = profile_for(hands, Batch(), recipe=recipe, device=device) if hands else None
    chosen = profile.contents.recipe if profile else load_recipe(recipe or "default")
    if chosen.is_network and not profile:
        raise UsageError(f"The features of {chosen.name} are learnt from references. Give them with --hands.")
    rows, places, results = [], [], []
    for page, _ in crops.read_crops(Path(folder)):
        described = describe(page, chosen.features)
        fitted = profile.variant(page.digest).model.classifier if profile else {}
        rows.append(chosen.classifier.embed(fitted, described, chosen.unit, device))
        places += [
            (page.path, page.number, line.number, word.number, c.number, c.letter or "")
            for line, word, c in page.walk()
        ]
        results.append(
            Written(path=page.path, page=page.number, output=str(output), counts={"characters": len(rows[-1])})
        )
    columns: dict[str, Any] = dict(
        zip(("path", "page", *PLACE, "letter"), map(np.array, zip(*places, strict=True)), strict=True)
    )
    with replacing(Path(output)) as scratch, scratch.open("wb") as stream:
        np.savez(stream, features=np.concatenate(rows), **columns)
    return results


def _extras(profile: Profile) -> list[str]:
    return [f"{kind}_{name}" for kind in ("misfit", "linemisfit") for name in profile.contents.hands]


def score(
    folder: PathLike,
    hands: PathLike,
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    others: PathLike | None = None,
    device: Device = "auto",
    **options: Any,
) -> list[Written]:
    """Block 3, layer 0: each character's probability for each hand, and what else a verdict needs."""
    writing, batch = split_options(options)
    protect([Path(folder) / crops.TABLE, hands], output)
    profile, results = profile_for(hands, batch, recipe=recipe, others=others, device=device), []
    letters = selection.parse_letters(writing.letters) if writing.letters else None
    header = ["path", "page", *PLACE, "letter", "weight", *(f"p_{name}" for name in profile.columns)]
    with replacing(Path(output)) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as table:
        table.write(BOM + csv_row([*header, *_extras(profile), *BOX, "text", "label", "pixels", "image"]))
        for page, image in crops.read_crops(Path(folder)):
            s = profile.score([describe(page, profile.contents.recipe.features)], device, letters)
            assert s.misfit is not None and s.line_misfit is not None and s.boxes is not None
            misfits = np.c_[s.misfit, s.line_misfit].astype(float).round(7)
            for n, (place, box) in enumerate(zip(s.place.tolist(), s.boxes.tolist(), strict=True)):
                numbers = [
                    s.weight[n].item(),
                    *s.p[n].tolist(),
                    *(None if np.isnan(v) else v for v in misfits[n].tolist()),
                ]
                table.write(
                    csv_row([s.path, s.page, *place, s.letter[n], *numbers, *box, s.text[n], s.label, s.pixels, image])
                )
            results.append(Written(path=page.path, page=page.number, output=str(output), counts={"characters": len(s)}))
    return results


def _scores(rows: PageRows, profile: Profile | None) -> Scores:
    hands, p = rows.hands, rows.p
    misfit = line_misfit = boxes = None
    if profile:
        if set(hands) != set(profile.columns):
            raise InputError(
                f"{rows.file} scores {', '.join(hands)}, but the profile has {', '.join(profile.columns)}.", "bad_table"
            )
        hands, p = profile.columns, p[:, [hands.index(name) for name in profile.columns]]
        if (extras := rows.numbers(_extras(profile))) is not None:
            misfit, line_misfit = np.hsplit(extras, 2)
        if (found := rows.numbers(list(BOX))) is not None and np.isfinite(found).all():
            boxes = found.astype(int)
    pixels, label = rows.texts("pixels")[0], rows.texts("label")[0]
    letter, text = rows.texts("letter"), rows.texts("text")
    return Scores(
        rows.path, rows.page, hands, rows.place, letter, text, rows.weight, p, misfit, line_misfit, boxes, pixels, label
    )


def vote(
    scores: PathLike,
    claim: str,
    *,
    hands: PathLike | None = None,
    vote: Vote | None = None,
    sentences: Sentences = "lines",
    recipe: PathLike | None = None,
    others: PathLike | None = None,
) -> list[Verification]:
    """Block 4, layers 1 and 2, on any tool's probabilities. With `hands` it also gives the verdict."""
    if vote not in (None, *get_args(Vote)):
        raise UsageError(f"There is no vote called {vote}.")
    claim, results = scribe_name(claim), []
    profile = profile_for(hands, Batch(), claim=claim, recipe=recipe, others=others) if hands else None
    for rows in read_scores(Path(scores)):
        check_claim(claim, profile.contents.hands if profile else rows.hands)
        table = _scores(rows, profile)
        if not profile:
            results.append(verification(table, claim, vote or "soft", sentences))
            continue
        job = identity(profile.sha256, claim, vote, sentences)
        question = Question(
            profile.path, claim, vote, sentences, Writing(), "cpu", job, ("--hands", str(hands), "--claim", claim)
        )
        result = question.answer(table, profile, Source(rows.path, Path(rows.texts("image")[0] or rows.path)))
        assert isinstance(result, Verification) and result.provenance
        result.provenance.command[1:3] = ["vote", os.fspath(scores)]
        results.append(result)
    return results
