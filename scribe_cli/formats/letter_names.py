"""The names by which Hebrew letters may be given, in `--letters` and as the names of folders, and are printed."""

import unicodedata

_SPELLINGS = {
    "א": "aleph alef",
    "ב": "beth bet",
    "ג": "gimel",
    "ד": "daleth dalet",
    "ה": "he",
    "ו": "waw vav",
    "ז": "zayin",
    "ח": "heth het chet",
    "ט": "teth tet",
    "י": "yodh yod",
    "כ": "kaph kaf",
    "ל": "lamedh lamed",
    "מ": "mem",
    "נ": "nun",
    "ס": "samekh samech",
    "ע": "ayin",
    "פ": "pe",
    "צ": "tsadi tsade",
    "ק": "qoph qof",
    "ר": "resh",
    "ש": "shin",
    "ת": "taw tav",
}
_LETTER_OF_NAME = {name: letter for letter, names in _SPELLINGS.items() for name in names.split()}


_FINAL_FORMS = dict(zip("ךםןףץ", "כמנפצ", strict=True))


def spoken_name(letter: str) -> str:
    """A letter as a sentence names it: "aleph (א)", "final mem (ם)" or "“d”". Any longer name comes back as it is."""
    if spellings := _SPELLINGS.get(_FINAL_FORMS.get(letter, letter)):
        return f"{'final ' if letter in _FINAL_FORMS else ''}{spellings.split()[0]} ({letter})"
    if len(letter) == 1 and unicodedata.name(letter, "").startswith("ARABIC LETTER "):
        return f"{unicodedata.name(letter).removeprefix('ARABIC LETTER ').lower()} ({letter})"
    return letter if " " in letter else f"“{letter}”"


def named_letter(name: str) -> str:
    """The Hebrew letter of this name, in any case. Any other text comes back as it is, with its accents composed."""
    return _LETTER_OF_NAME.get(name.lower()) or unicodedata.normalize("NFC", name)
