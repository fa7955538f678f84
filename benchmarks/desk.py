"""How quickly the desk answers, in a real browser. The machine must be quiet."""

import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from tests.desk_driver import Tab, chromium, running_desk

from .common import DATA, show

COLUMNS = ("col10", "col20", "col40", "col50")
PAGES = 2000
_EDITS = """async () => {
  const { change } = await import("./page.js"), times = [];
  for (let number = 0; number < 10; number++) {
    const start = performance.now();
    await change({ edit: "delete", glyphs: [[number, 0, 0]] });
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}"""
_FRAMES = """async () => {
  const { viewer } = await import("./table.js"), times = [];
  for (let frame = 0; frame < 180; frame++) {
    const start = performance.now();
    frame < 90 ? viewer.zoom(1.03) : viewer.pan(12, 9);
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}"""


def _opening(tab: Tab, name: str) -> tuple[float, float]:
    """The seconds from the click to the picture, and to the cuts."""
    tab.page.evaluate("location.hash = ''")
    link = tab.page.get_by_label(f"Open {name}")
    link.wait_for()
    started = time.perf_counter()
    link.dispatch_event("click")
    tab.page.wait_for_function("name => document.getElementById('page').dataset.shown === name + '#1'", arg=name)
    picture = time.perf_counter() - started
    tab.settled()
    return picture, time.perf_counter() - started


def _columns(browser: object, folder: Path) -> None:
    for name in COLUMNS:
        for suffix in (".jpg", ".txt"):
            shutil.copy(DATA / "isaiah" / f"{name}{suffix}", folder)
    for waits in (False, True):
        os.environ["SCRIBE_CACHE"] = str(folder / f".cache-{waits}")
        with running_desk(folder) as address:
            tab = Tab(browser, address)
            if waits:
                tab.page.wait_for_function(f"() => document.querySelectorAll('.mark.good').length === {len(COLUMNS)}")
            picture, cuts = np.max([_opening(tab, f"{name}.jpg") for name in COLUMNS[::-1][: 4 if waits else 1]], 0)
            when = "once its thumbnail is marked" if waits else "as the desk starts"
            show(f"a column, {when}", f"picture {picture:.2f} s, cuts {cuts:.2f} s")
            if waits:
                times = tab.page.evaluate(_EDITS)
                show("an edit, saved and drawn", f"median {np.median(times):.0f} ms, longest {max(times):.0f} ms")


def _large_page(browser: object, folder: Path) -> None:
    with Image.open(DATA / "isaiah" / "col10.jpg") as column:
        scale = (100e6 / column.width / column.height) ** 0.5
        column.resize((round(column.width * scale), round(column.height * scale))).save(folder / "large.jpg")
    with running_desk(folder) as address:
        tab = Tab(browser, address)
        picture, cuts = _opening(tab, "large.jpg")
        times = tab.page.evaluate(_FRAMES)
        frames = (
            f"a frame of zooming or panning {np.median(times):.0f} ms, 19 in 20 within {np.quantile(times, 0.95):.0f}"
        )
        show("100 megapixels", f"picture {picture:.1f} s, cuts {cuts:.1f} s; {frames}")


def _large_folder(browser: object, folder: Path) -> None:
    shutil.copy(DATA / "isaiah" / "col10.jpg", folder / "0.jpg")
    for number in range(1, PAGES):
        os.link(folder / "0.jpg", folder / f"{number}.jpg")
    started = time.perf_counter()
    with running_desk(folder) as address:
        listening = time.perf_counter() - started
        tab = Tab(browser, "about:blank")
        started = time.perf_counter()
        tab.page.goto(address)
        tab.page.wait_for_function("() => document.querySelector('.leaf img')?.naturalWidth > 0")
        show(
            f"{PAGES:,} pages",
            f"address after {listening:.1f} s; thumbnails {time.perf_counter() - started:.1f} s after opening it",
        )


def main() -> None:
    cache = os.environ.get("SCRIBE_CACHE", "")
    with chromium() as browser:
        for part in (_columns, _large_page, _large_folder):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["SCRIBE_CACHE"] = str(Path(folder, ".cache"))
                part(browser, Path(folder))
    os.environ["SCRIBE_CACHE"] = cache
