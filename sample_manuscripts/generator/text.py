"""Words to write. They are drawn at random, so a generated page says nothing."""

import numpy as np

from .alphabets import HEBREW, Alphabet

_NOUNS = """
אור ארץ שמים מים יום לילה בוקר ערב עץ פרי זרע דשא כוכב שמש ירח נהר הר גבעה שדה כרם גפן זית
תאנה חטה לחם יין שמן דבש חלב צאן בקר סוס גמל צפור נשר דג בית שער חומה עיר מגדל דרך מדבר
אבן ברזל זהב כסף ספר סופר מגלה דיו קלף עט דבר קול שיר חכמה אמת צדק משפט חסד שלום טוב גדול
קטן חדש זקן נער איש אשה אב אם בן בת אח מלך עבד רועה יד רגל עין אזן לב ראש כנף רוח גשם טל
ענן אש חרב קשת מטה פתח סלע עפר נפש תורה עדה מועד ימים שנים דורות אבות בנים מלכים ערים
"""
_PREFIXES = ["", "", "", "ו", "ה", "ב", "ל", "וה", "מ", "כ"]


def hebrew_words(rng: np.random.Generator, count: int) -> list[str]:
    """Common nouns with common prefixes."""
    return [a + b for a, b in zip(rng.choice(_PREFIXES, count), rng.choice(_NOUNS.split(), count), strict=True)]


def random_words(rng: np.random.Generator, alphabet: Alphabet, count: int) -> list[str]:
    """Strings of random letters, so that no sequence can be learnt by heart."""
    letters = list(alphabet)
    if alphabet is HEBREW:
        letters = [c for c in letters if c not in "ךםןףץ"] * 2 + list("ךםםןףץ" + "ויה" * 5 + "אלמ" * 2)
    return ["".join(rng.choice(letters, rng.integers(2, 8))) for _ in range(count)]
