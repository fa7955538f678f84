"""A running `scribe desk`, and a browser on it. The benchmarks use this too."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

_ON_SCREEN = """async ([x, y]) => {
  const { viewer } = await import("./table.js");
  const point = viewer.matrix.transformPoint({ x, y }), frame = viewer.canvas.getBoundingClientRect();
  return [point.x + frame.left, point.y + frame.top];
}"""
_SHOWN = """async () => (await import("./page.js")).page.cuts.lines.map((line) => ({
  zone: line.zone, turn: line.turn, box: line.box, glyphs: line.glyphs.map(({ box, letter }) => ({ box, letter })),
}))"""


@contextmanager
def running_desk(folder):
    """Gives its address."""
    command = [sys.executable, "-m", "scribe_cli", "desk", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class Tab:
    """`errors` gathers what the page's scripts throw."""

    def __init__(self, browser, address):
        self.page, self.errors = browser.new_page(viewport={"width": 1400, "height": 1000}), []
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(address)

    def settled(self):
        self.page.wait_for_selector("#status:not(:empty):not(:has-text('…'))")

    def open(self, name):
        self.page.get_by_label(f"Open {name}").click()
        self.page.wait_for_selector("#page[data-shown]")
        self.settled()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settled()

    def enter(self, key, text):
        """Go to a field by its key, and type into it."""
        self.page.keyboard.press(key)
        self.page.keyboard.type(text)
        self.keys("Enter")

    def click_in(self, box):
        x1, y1, x2, y2 = box
        self.page.mouse.click(*self.page.evaluate(_ON_SCREEN, [(x1 + x2) / 2, (y1 + y2) / 2]))
        self.settled()

    def draw_round(self, corners):
        first, *rest = (self.page.evaluate(_ON_SCREEN, list(corner)) for corner in corners)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for corner in rest:
            self.page.mouse.move(*corner, steps=3)
        self.page.mouse.up()
        self.settled()

    def lines(self):
        return self.page.evaluate(_SHOWN)

    def ask(self, question):
        """The answer's text, and its command."""
        self.page.select_option("#question", question)
        self.page.click("#go")
        command = self.page.inner_text("#answer code")
        return self.page.inner_text("#answer"), command
