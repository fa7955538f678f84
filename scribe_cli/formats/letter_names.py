"""The names by which Hebrew letters may be given, in `--letters` and as the names of folders."""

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


def named_letter(name: str) -> str:
    """The Hebrew letter of this name, in any case. Any other text comes back as it is, with its accents composed."""
    return _LETTER_OF_NAME.get(name.lower()) or unicodedata.normalize("NFC", name)
