"""The layout of plain text. Nothing in it is markup, so a name prints as it was typed."""

import io
import textwrap
from collections.abc import Iterable

from ..console import printable
from .accounts import Account

WIDTH = 88
_UNLIMITED_WIDTH = 100_000
"""A table is never wrapped, so that a script finds each row on one line."""
_OUTCOME_WIDTH = len("inconclusive ")


def wrapped(paragraphs: Iterable[str]) -> list[str]:
    """Each paragraph in lines that fit a terminal. A path is never broken."""
    return [textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False) for text in paragraphs]


def bulleted(paragraphs: Iterable[str]) -> list[str]:
    return [
        textwrap.fill(
            text, WIDTH, initial_indent="- ", subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        for text in paragraphs
    ]


def account(told: Account) -> list[str]:
    """The answer, why, and how far to trust it, each as a paragraph with a blank line after it."""
    lines = [*wrapped([told.answer]), ""]
    if told.reasons:
        lines += [*bulleted(told.reasons), ""]
    return [*lines, *wrapped([told.limit]), ""] if told.limit else lines


def table(rows: list[list[str]]) -> list[str]:
    """Lines with the cells in columns. rich knows how wide Hebrew with its points, or Chinese, is on a screen."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 2))
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    stream = io.StringIO()
    Console(file=stream, width=_UNLIMITED_WIDTH, color_system=None, force_jupyter=False).print(grid)
    return [line.rstrip() for line in stream.getvalue().splitlines()]


def batch_line(outcome: str, log10_lr: str, rest: str) -> str:
    """One result among many. Each is printed as it comes, before the others' widths are known, so these are fixed."""
    from rich.cells import cell_len

    return f"{outcome}{' ' * (_OUTCOME_WIDTH - cell_len(outcome))} {log10_lr:>5}  {rest}"
