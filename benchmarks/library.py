"""`index`, `search` and `group` on a large collection: real signatures, repeated with noise.

Times include starting Python. It takes a gigabyte of disk.
"""

import json
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

import scribe_cli
from scribe_cli.collections.packing import packed, sketch
from scribe_cli.collections.signatures import Signature
from scribe_cli.collections.stored import signatures_of
from scribe_cli.decision.distances import DepartureSums
from scribe_cli.formats.index_file import IndexFile, Row, create_index, open_index
from scribe_cli.numerics import unit_length

from .common import show
from .measuring import as_hands, measured
from .scale import both
from .speed import SCRIBE, report, timed

NOISE = 0.5
"""Its length, as a share of each vector's."""
SEARCHED, GROUPED = 100_000, 10_000


def _noisy(signature: Signature, rng: np.random.Generator) -> Signature:
    def shaken(vectors: np.ndarray) -> np.ndarray:
        noise = unit_length(rng.random(vectors.shape, np.float32) - 0.5)
        return np.linalg.norm(vectors, axis=-1, keepdims=True) * unit_length(unit_length(vectors) + NOISE * noise)

    sums = signature.departure_sums
    return replace(
        signature, style=shaken(signature.style), departure_sums=DepartureSums(shaken(sums.sums), sums.counts)
    )


def _repeated(real: Path, file: Path, count: int) -> Path:
    with open_index(real) as index:
        entries, signatures = signatures_of(index, index.cards()["id"].tolist())
    create_index(file)
    rng = np.random.default_rng(0)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
        large = IndexFile(file, connection)
        for number in range(count):
            entry, signature = entries[number % len(entries)], _noisy(signatures[number % len(entries)], rng)
            origin = msgspec.structs.replace(entry.origin, path=f"{number}.jpg", pixels_sha256=f"{number:064}")
            large.put(Row(msgspec.structs.replace(entry, origin=origin), packed(signature), sketch(signature.style)))
    return file


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        columns = measured("isaiah")
        listed, profile = as_hands(columns[::2], folder / "columns.csv"), folder / "hands.scribe"
        scribe_cli.enroll(as_hands(columns[1::8], folder / "hands.csv"), profile, sidecars=False)
        on_one_core = listed, "--no-sidecars", "--jobs", 1
        report("verify, 22 columns", timed(*SCRIBE, "verify", *on_one_core, "--hands", profile, "--claim", "A"))
        report("index, the same", timed(*SCRIBE, "index", *on_one_core, "-o", real := folder / "real.index"))
        report("index, again", timed(*SCRIBE, "index", *on_one_core, "-o", real))
        both("22 columns", "group", real)
        both("22 columns", "audit", listed)

        scribe_cli.index([page.path for page in measured("books")], real, sidecars=False)
        large = _repeated(real, folder / "large.index", SEARCHED)
        show(f"index of {SEARCHED:,} pages", f"{large.stat().st_size / SEARCHED:,.0f} bytes a page")
        for index in (real, large):
            report(f"search, one column in {index.name}", timed(*SCRIBE, "search", columns[1].path, "--in", index))
        grouped, saved = _repeated(real, folder / "grouped.index", GROUPED), folder / "groups.json"
        report(f"group, {GROUPED:,} pages", timed(*SCRIBE, "group", grouped, "-o", saved))
        show("  groups", len(json.loads(saved.read_text("utf-8"))[0]["groups"]))
