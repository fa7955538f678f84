"""The abbreviations and ligatures that a transcription records.

They are known by their Unicode characters, as in the conventions of MUFI and CATMuS. A transcription that silently
expands or normalises them shows none.
"""

import re
import unicodedata
from collections import Counter
from typing import Literal, NamedTuple

Kind = Literal["abbreviation", "ligature"]

_LIGATURES = "æÆœŒ&ßȣȢϛϚﭏﬀﬁﬂﬃﬄﬅﬆꜲꜳꜴꜵꜶꜷꜸꜹꜼꜽꝎꝏꝠꝡ"
_ABBREVIATIONS = "⁊⹒÷ƀđħłꝀꝁꝂꝃꝄꝅꝈꝉꝐꝑꝒꝓꝔꝕꝖꝗꝘꝙꝜꝝꝞꝟꝤꝥꝦꝧꝪꝫꝬꝭꝮꝯꝰꝱꝲꝳꝴꝵꝶꝷꝸẜẝϗϏ׳״"
_BARS = "\u0303\u0304\u0305\u0360\u035e\u033e\u035b\u1dd1\u1dd2\u1dc8"
"""The tilde, the macron and their like, and the marks for -er, -ur and -us."""
_RAISED_LETTER = re.compile("[\u0363-\u036f\u1dd3-\u1df4]")
_PRIVATE_SIGN = re.compile("[\ue000-\uf8ff]")
_EXPANSION = re.compile(r"(?<=\w)\(\w+\)|\(\w+\)(?=\w)")
_LAM_ALEF = re.compile("ل[\u064b-\u0652]*[اأإآ]|[\ufef5-\ufefc]")
_E_CAUDATA = re.compile("[eE][\u0327\u0328]")
_QUE_AND_BUS = re.compile(r"(?<=[qb])[:;](?!\w)")
_CALLED = {
    name: f"sign for {name}" for name in ("us", "et", "con", "is", "um", "rum", "tum", "lum", "mum", "num", "dum")
} | {
    "division sign": "sign for est",
    "ur above": "sign for ur",
    "us above": "sign for us",
    "zigzag above": "sign for er",
}
"""Where Unicode's name would puzzle a reader."""


class Sign(NamedTuple):
    """`shown` is how it is printed, and `name` what it is called."""

    kind: Kind
    shown: str
    name: str


def _named(character: str) -> str:
    name = unicodedata.name(character).lower()
    name = re.sub(r"(latin|greek|hebrew|small|capital|letter|ligature|modifier|combining|punctuation) ", "", name)
    return _CALLED.get(name, name)


def signs_in(text: str) -> Counter[Sign]:
    """How often each sign stands in some transcribed text."""
    text = unicodedata.normalize("NFD", text)
    signs = Counter[Sign]()
    for character in text:
        if character in _LIGATURES:
            signs[Sign("ligature", character.lower(), _named(character))] += 1
        elif character in _ABBREVIATIONS:
            signs[Sign("abbreviation", character.lower(), _named(character))] += 1
        elif character in _BARS:
            signs[Sign("abbreviation", f"◌{character}", f"{_named(character)} over a letter")] += 1
    for pattern, sign in (
        (_RAISED_LETTER, Sign("abbreviation", "", "letter written above another")),
        (_PRIVATE_SIGN, Sign("abbreviation", "", "sign with no Unicode character")),
        (_EXPANSION, Sign("abbreviation", "( )", "abbreviation that the editor expanded")),
        (_QUE_AND_BUS, Sign("abbreviation", "q; b;", "points for -que or -bus")),
        (_E_CAUDATA, Sign("ligature", "ę", "e caudata")),
        (_LAM_ALEF, Sign("ligature", "لا", "lam-alef")),
    ):
        signs[sign] += len(pattern.findall(text))
    return +signs
