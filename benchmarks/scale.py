"""Each command and its Python function, on small and large inputs. Times include starting Python."""

import json
import struct
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from sample_manuscripts.generator.alphabets import HEBREW
from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.hand import new_hand

from .common import show
from .speed import COLUMNS, SCRIBE, report, timed

CALL = """
import json, sys, scribe_cli
getattr(scribe_cli, sys.argv[1])(*json.loads(sys.argv[2]), **json.loads(sys.argv[3]))
"""


def both(what: str, command: str, *given: object, afresh: Path | None = None, **options: object) -> None:
    """The same job through the command and through the function. `afresh` is removed in between, or it would help."""
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    keywords = {"collection" if name == "in" else name: value for name, value in options.items()}
    by_command = timed(*SCRIBE, command, *given, *flags)
    if afresh:
        afresh.unlink()
    by_function = timed(sys.executable, "-c", CALL, command, *(json.dumps(x, default=str) for x in (given, keywords)))
    show(f"{command}, {what}", "; ".join("{:.2f} s, {:.0f} MB".format(*each) for each in (by_command, by_function)))


def _listing(file: Path, pages: list[Path]) -> Path:
    rows = (f"{page},{'AB'[page.stem[-2:] > '27']}\n" for page in pages)
    file.write_text("path,scribe\n" + "".join(rows), encoding="utf-8")
    return file


def _scroll(folder: Path, times: int) -> Path:
    """The scroll with each column so many times, bare, and trimmed so that no two are the same picture."""
    pages = [(folder / f"{n}-{file.name}", file, n) for file in COLUMNS for n in range(times)]
    for copy, file, n in pages:
        if not copy.exists():
            image = Image.open(file)
            image.crop((0, n, *image.size)).save(copy, quality=92)
    return _listing(folder / f"scroll-{times}.csv", [copy for copy, _, _ in pages])


def sizes(folder: Path, profile: Path) -> None:
    column = Image.open(COLUMNS[20])
    column.crop((560, 745, 720, 800)).save(folder / "word.png")
    factor = (100e6 / (column.width * column.height)) ** 0.5
    column.resize([round(side * factor) for side in column.size]).save(folder / "huge.jpg")
    for what, page in (("one word", folder / "word.png"), ("100 megapixels", folder / "huge.jpg")):
        both(what, "verify", page, hands=profile, claim="A")
        both(what, "identify", page, hands=profile)
        both(what, "crop", page, output=folder / f"crops of {what}")
        both(f"{what} with a column", "compare", _listing(folder / "pair.csv", [page, COLUMNS[0]]))
        both(what, "survey", page)
    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 2, 0, 0, 0)
    (folder / "over.png").write_bytes(
        b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    )
    report("400 megapixels refused", timed(*SCRIBE, "identify", folder / "over.png", "--hands", profile, code=3))
    both("a profile", "info", profile)
    both("all", "recipes")
    both("the samples", "demo", folder / "demo")


def _amounts(folder: Path) -> list[tuple[str, Path]]:
    """Lists of a few columns and of many, by both scribes."""
    _scroll(folder, 1)
    every_column = [folder / f"0-{file.name}" for file in COLUMNS]
    return [
        (f"{len(pages)} columns", _listing(folder / f"{len(pages)}.csv", pages))
        for pages in (every_column[5::11], every_column[::2])
    ]


def blocks(folder: Path, profile: Path) -> None:
    for what, pages in _amounts(folder):
        crops, scores = folder / f"crops of {what}", folder / "scores.csv"
        both(what, "crop", pages, output=crops)
        both(what, "features", crops, output=folder / "features.npz")
        both(what, "score", crops, hands=profile, output=scores)
        both(what, "vote", scores, claim="A", hands=profile)


def questions(folder: Path, profile: Path) -> None:
    for what, pages in _amounts(folder):
        saved, enrolled = folder / f"{what}.json", folder / f"{what}.scribe"
        both(what, "verify", pages, hands=profile, claim="A")
        both(what, "identify", pages, hands=profile)
        both(what, "compare", pages)
        both(what, "survey", pages)
        both(what, "enroll", pages, output=enrolled)
        both(what, "describe", enrolled)
        timed(*SCRIBE, "verify", pages, "--hands", profile, "--claim", "A", "-o", saved)
        both(what, "report", saved, output=folder / "report.pdf")
        both(what, "bundle", saved, output=folder / "bundle.zip")
        both(what, "recheck", folder / "bundle.zip")


def experiments(folder: Path, _: Path) -> None:
    for what, pages in _amounts(folder):
        both(what, "evaluate", pages)
        both(what, "audit", pages)


def collections(folder: Path, _: Path) -> None:
    """The part `library` has far larger ones."""
    for what, pages in _amounts(folder):
        index = folder / f"{what}.index"
        both(what, "index", pages, output=index, afresh=index)
        both(what, "group", index)
        both(what, "search", COLUMNS[1], **{"in": index})


def library_of_references(folder: Path, _: Path) -> None:
    report("enroll, 440 columns", timed(*SCRIBE, "enroll", _scroll(folder, 10), "-o", folder / "scroll.scribe"))


def batches(folder: Path, profile: Path) -> None:
    (folder / "bad.jpg").write_bytes(COLUMNS[0].read_bytes()[:9000])
    verify = [*SCRIBE, "verify", "--hands", profile, "--claim", "A", "--no-sidecars"]
    for count, jobs in ((100, 1), (100, 2)):
        pages = [folder / "bad.jpg" if n % 50 == 7 else COLUMNS[n % len(COLUMNS)] for n in range(count)]
        output = folder / f"{count}-{jobs}.jsonl"
        figures = timed(*verify, _listing(folder / "pages.csv", pages), "--jobs", jobs, "-o", output, code=3)
        errors = ["error" in json.loads(line) for line in output.open(encoding="utf-8")]
        report(f"verify, {count} files on {jobs} core(s): {errors.count(False)} results, {sum(errors)} errors", figures)


def many_hands(folder: Path, _: Path) -> None:
    rng, rows, many = np.random.default_rng(1), [], folder / "many.scribe"
    for number in range(200):
        hand = new_hand(rng, HEBREW, True)
        for page in range(2):
            Image.fromarray(write_column([hand] * 8, 2 * number + page).image).save(folder / f"{number}-{page}.jpg")
            rows.append(f"{number}-{page}.jpg,hand {number}\n")
    for hands in (20, 200):
        (folder / "hands.csv").write_text("path,scribe\n" + "".join(rows[: 2 * hands]), encoding="utf-8")
        both(f"{hands} generated hands of 2 short pages", "enroll", folder / "hands.csv", output=many)
    show("  size of the profile", f"{many.stat().st_size / 1e6:.0f} MB")
    _scroll(folder, 1)
    both("one column among 200 hands", "identify", folder / f"0-{COLUMNS[20].name}", hands=many)


def main(*parts: str) -> None:
    show("Each line", "the command; the function")
    with tempfile.TemporaryDirectory() as scratch:
        folder, profile = Path(scratch), Path(scratch, "profile.scribe")
        timed(*SCRIBE, "enroll", _listing(folder / "two.csv", COLUMNS[5::6]), "-o", profile)
        for part in (sizes, blocks, questions, experiments, collections, library_of_references, batches, many_hands):
            if not parts or part.__name__ in parts:
                part(folder, profile)


if __name__ == "__main__":
    main(*sys.argv[1:])
