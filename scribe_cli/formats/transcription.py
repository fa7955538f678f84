"""A transcription as editors type it, reduced to the letters that have ink."""

import re
import unicodedata
from dataclasses import dataclass

_LINE_NUMBER = re.compile(r"^\s*[(\[]?\d+[a-z]?(?:[:.,]\d+)?[.):\]]*(?:\s+|$)")
# Restorations, editors' additions and expansions have no ink. A bracket may stay open to the line's edge.
_NOT_WRITTEN = re.compile(r"^[^\[\]]*\]|\[[^\]]*(?:\]|$)|\([^)]*\)|⟨[^⟩]*⟩|<[^>]*>|\b[Vv]acat\b")
_SIGLA = set("{}⟦⟧⸢⸣⌜⌝\\^`´|*ـ")
_NEVER_JOINS_ON = set("اأإآٱدذرزژوؤةءܐܕܗܘܙܨܪܬ")
STOPS = set(".;:!?׃؟؛۔·。")


@dataclass(frozen=True)
class Token:
    """What one character of ink should be. `word` is its word as transcribed."""

    sign: str
    word: str
    opens_word: bool

    @property
    def letter(self) -> str | None:
        return self.sign if self.sign[0].isalpha() else None


def text_lines(text: str) -> list[str]:
    """The lines that say something, without line numbers or direction marks."""
    visible = "".join(c for c in unicodedata.normalize("NFC", text) if unicodedata.category(c) != "Cf")
    lines = (_LINE_NUMBER.sub("", line).strip() for line in visible.splitlines())
    return [line for line in lines if line]


def bare(letter: str) -> str:
    """A letter without its points and accents. Only canonical forms are undone, never ligatures."""
    return unicodedata.normalize(
        "NFC", "".join(c for c in unicodedata.normalize("NFD", letter) if unicodedata.category(c)[0] != "M")
    )


def _pieces(signs: list[str]) -> list[str]:
    pieces: list[str] = []
    for sign in signs:
        if pieces and pieces[-1][-1] not in _NEVER_JOINS_ON and pieces[-1].isalpha() and sign.isalpha() and sign != "ء":
            pieces[-1] += sign
        else:
            pieces.append(sign)
    return pieces


def tokens(line: str, joined: bool = False) -> list[Token]:
    """The written signs of a line; in a `joined` script, its joined pieces."""
    inked = _NOT_WRITTEN.sub(lambda gap: " " if " " in gap[0] else "", line).replace("־", " ")
    found = []
    for word in inked.split():
        signs = [c for c in bare(word) if c not in _SIGLA and unicodedata.category(c)[0] != "C"]
        spelling = "".join(c for c in word if c not in _SIGLA and unicodedata.category(c) != "Cc")
        found += [Token(sign, spelling, n == 0) for n, sign in enumerate(_pieces(signs) if joined else signs)]
    return found
