import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.samples import in_mid_career
from scribe_cli.choices import ReadingOptions
from scribe_cli.descriptors.measures import intersection_over_union
from scribe_cli.formats.sources import sources_of
from scribe_cli.reading.pages import read_page

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_manuscripts"
QUESTIONED = SAMPLES / "questioned.jpg"
COMMAND = [sys.executable, "-m", "scribe_cli"]


def scribe(*arguments, code=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", check=False, **options
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == code, done.stderr
    return done


def records(*arguments, **options):
    return json.loads(scribe(*arguments, "--format", "json", **options).stdout)


@cache
def column(hands="A" * 14, seed=7, **options):
    return write_column([in_mid_career(name) for name in hands], seed, **options)


def saved(image, file, **options):
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, **options)
    return file


def read(file, **writing):
    return read_page(sources_of(file)[0], ReadingOptions(**writing))


def references(*numbers):
    return [SAMPLES / "references" / f"col{number:02}.jpg" for number in numbers]


def manifest(file, **hands):
    file.write_text(
        "path,scribe\n" + "".join(f"{page},{name}\n" for name, pages in hands.items() for page in pages), "utf-8"
    )
    return file


def matches(letters, characters):
    """For each known letter, the character that overlaps it by half or more, or None."""
    boxes, found = np.array([character.box for character in characters]), []
    for letter in letters:
        overlap = intersection_over_union(letter.box, boxes)
        found.append(characters[overlap.argmax()] if overlap.max() >= 0.5 else None)
    return found
