"""A command as a report prints it, so that it runs when it is copied from the page and pasted into a shell."""

import re
import shlex

_LONGEST_LINE = 130
"""Characters. In the width of a page, more would need type under 6 points."""
# What the page's fixed-width type shows, and gives back in the same order when copied: Latin, Greek and Cyrillic.
_COPIES_FAITHFULLY = re.compile(r"(?:[!-~¡-¬®-ſΑ-ΡΣ-ωА-я]| (?! ))*")


def _quoted(text: str) -> str:
    """The text quoted for a shell. What a PDF gives back reversed or not at all, like Hebrew, is spelt in bytes."""
    if _COPIES_FAITHFULLY.fullmatch(text):
        return shlex.quote(text)
    plain = re.compile(r"[A-Za-z0-9._/-]")
    data = text.encode(errors="surrogateescape")
    return "$'" + "".join(chr(byte) if plain.match(chr(byte)) else f"\\x{byte:02x}" for byte in data) + "'"


def _quoted_pieces(argument: str) -> list[str]:
    """An argument in as few pieces as will each fit a line. A shell joins pieces that have no space between them."""
    pieces = [""]
    for sign in argument:
        if len(_quoted(pieces[-1] + sign)) > _LONGEST_LINE - len("  \\"):
            pieces.append("")
        pieces[-1] += sign
    return [_quoted(piece) for piece in pieces]


def printed_lines(arguments: list[str]) -> list[str]:
    """A command in lines that fit a page. A backslash carries each on to the next, so it still runs when pasted."""
    lines = [""]
    for argument in arguments:
        if lines[-1]:
            lines[-1] += " "
        for piece in _quoted_pieces(argument):
            if lines[-1] and len(lines[-1]) + len(piece) > _LONGEST_LINE - 2:
                lines[-1] += "\\"
                lines.append("")
            lines[-1] += piece
    return lines
