"""A transcription as editors type it, reduced to the letters that have ink."""

import re
import unicodedata
from dataclasses import dataclass

# A line's number at its start, such as `12`, `12a.`, `(12)` or `3:12`.
_LINE_NUMBER = re.compile(r"^\s*[(\[]?\d+[a-z]?(?:[:.,]\d+)?[.):\]]*(?:\s+|$)")
# Restorations, editors' additions and expansions have no ink. A bracket may stay open to the line's edge.
_NOT_WRITTEN = re.compile(r"^[^\[\]]*\]|\[[^\]]*(?:\]|$)|\([^)]*\)|⟨[^⟩]*⟩|<[^>]*>|\b[Vv]acat\b")
# Editors' marks that have no ink themselves, though the letters within them do, and the stroke that stretches Arabic.
_SIGLA = set("{}⟦⟧⸢⸣⌜⌝\\^`´|*ـ")
_MAQAF = "\N{HEBREW PUNCTUATION MAQAF}"
_HAMZA = "\N{ARABIC LETTER HAMZA}"
# The Arabic and Syriac letters that do not join the letter after them.
_NEVER_JOINS_ON = set("اأإآٱدذرزژوؤةءܐܕܗܘܙܨܪܬ")
STOPS = set(".;:!?׃؟؛۔·。")
"""The punctuation that ends a sentence."""


@dataclass(frozen=True)
class Token:
    """What one character of ink should be, by the transcription.

    Attributes:
        sign: A letter, a digit or a mark of punctuation; in a joined script, the letters of one joined piece.
        word: Its word, as transcribed.
        opens_word: Whether it is the first of that word.
    """

    sign: str
    word: str
    opens_word: bool

    @property
    def letter(self) -> str | None:
        """The sign if it is a letter or a piece of a word, and None for a digit or punctuation."""
        return self.sign if self.sign[0].isalpha() else None


def text_lines(text: str) -> list[str]:
    """The lines that say something, without line numbers or direction marks."""
    # Unicode's category Cf holds the invisible marks of direction and joining.
    visible = "".join(sign for sign in unicodedata.normalize("NFC", text) if unicodedata.category(sign) != "Cf")
    lines = (_LINE_NUMBER.sub("", line).strip() for line in visible.splitlines())
    return [line for line in lines if line]


def bare(letter: str) -> str:
    """A letter without its points and accents. Only canonical forms are undone, never ligatures."""
    decomposed = unicodedata.normalize("NFD", letter)
    without_marks = "".join(sign for sign in decomposed if not unicodedata.category(sign).startswith("M"))
    return unicodedata.normalize("NFC", without_marks)


def _joins(piece: str, sign: str) -> bool:
    """Whether, in a joined script, a sign is written in one stroke with the piece before it."""
    return piece.isalpha() and piece[-1] not in _NEVER_JOINS_ON and sign.isalpha() and sign != _HAMZA


def _pieces(signs: list[str]) -> list[str]:
    """The signs of one word, gathered into the pieces that a joined script makes of them."""
    pieces: list[str] = []
    for sign in signs:
        if pieces and _joins(pieces[-1], sign):
            pieces[-1] += sign
        else:
            pieces.append(sign)
    return pieces


def tokens(line: str, joined: bool = False) -> list[Token]:
    """The written signs of a line; in a `joined` script, its joined pieces."""
    # A gap that holds a space still parts two words, and so does a maqaf.
    inked = _NOT_WRITTEN.sub(lambda gap: " " if " " in gap[0] else "", line).replace(_MAQAF, " ")
    line_tokens = []
    for word in inked.split():
        # Unicode's categories that begin with C hold what is not printed, and Cc the control characters among that.
        signs = [sign for sign in bare(word) if sign not in _SIGLA and not unicodedata.category(sign).startswith("C")]
        spelling = "".join(sign for sign in word if sign not in _SIGLA and unicodedata.category(sign) != "Cc")
        if joined:
            signs = _pieces(signs)
        line_tokens += [Token(sign, spelling, opens_word=index == 0) for index, sign in enumerate(signs)]
    return line_tokens
