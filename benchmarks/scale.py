"""Small and large inputs: one word, a thousand columns, a huge folio, many hands."""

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


def _listing(file: Path, pages: list[Path]) -> Path:
    file.write_text("path\n" + "".join(f"{page}\n" for page in pages), encoding="utf-8")
    return file


def batches(folder: Path, verify: list[object]) -> None:
    (folder / "bad.jpg").write_bytes(COLUMNS[0].read_bytes()[:9000])
    for count, jobs in ((100, 1), (100, 2), (1000, 2)):
        pages = [folder / "bad.jpg" if n % 50 == 7 else COLUMNS[n % len(COLUMNS)] for n in range(count)]
        output = folder / f"{count}-{jobs}.jsonl"
        figures = timed(*verify, _listing(folder / "pages.csv", pages), "--jobs", jobs, "-o", output, code=3)
        errors = ["error" in json.loads(line) for line in output.open(encoding="utf-8")]
        report(f"verify, {count} files on {jobs} core(s): {errors.count(False)} results, {sum(errors)} errors", figures)


def sizes(folder: Path, verify: list[object]) -> None:
    column = Image.open(COLUMNS[20])
    column.crop((560, 745, 720, 800)).save(folder / "word.png")
    report("verify, one word", timed(*verify, folder / "word.png", repeats=3))
    factor = (150e6 / (column.width * column.height)) ** 0.5
    column.resize([round(side * factor) for side in column.size]).save(folder / "huge.jpg")
    report("verify, 150 megapixels", timed(*verify, folder / "huge.jpg"))
    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 2, 0, 0, 0)
    (folder / "over.png").write_bytes(
        b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    )
    report("verify, 400 megapixels refused", timed(*verify, folder / "over.png", code=3))


def collections(folder: Path, _: list[object]) -> None:
    for command in ("survey", "compare"):
        for times in (1, 4):
            pages = _listing(folder / "pages.csv", [page for page in COLUMNS for _ in range(times)])
            report(f"{command}, {44 * times} columns", timed(*SCRIBE, command, pages, "--format", "jsonl"))


def many_hands(folder: Path, _: list[object]) -> None:
    rng, rows = np.random.default_rng(1), []
    for number in range(200):
        hand = new_hand(rng, HEBREW, True)
        for page in range(2):
            Image.fromarray(write_column([hand] * 8, 2 * number + page).image).save(folder / f"{number}-{page}.jpg")
            rows.append(f"{number}-{page}.jpg,hand {number}\n")
    for hands in (50, 200):
        (folder / "hands.csv").write_text("path,scribe\n" + "".join(rows[: 2 * hands]), encoding="utf-8")
        report(
            f"enroll, {hands} generated hands of 2 short pages",
            timed(*SCRIBE, "enroll", folder / "hands.csv", "-o", folder / "many.scribe"),
        )
    show("  size of the profile", f"{(folder / 'many.scribe').stat().st_size / 1e6:.0f} MB")
    report(
        "identify among 200 hands, cold",
        timed(*SCRIBE, "identify", COLUMNS[20], "--no-sidecars", "--hands", folder / "many.scribe"),
    )


def main(*parts: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        profile = Path(scratch, "profile.scribe")
        Path(scratch, "two.csv").write_text(
            "path,scribe\n" + "".join(f"{COLUMNS[n]},{'AB'[n > 21]}\n" for n in (5, 12, 18, 25, 32, 38))
        )
        timed(*SCRIBE, "enroll", Path(scratch, "two.csv"), "-o", profile)
        for part in (sizes, batches, collections, many_hands):
            if not parts or part.__name__ in parts:
                part(Path(scratch), [*SCRIBE, "verify", "--hands", profile, "--claim", "A", "--no-sidecars"])


if __name__ == "__main__":
    main(*sys.argv[1:])
