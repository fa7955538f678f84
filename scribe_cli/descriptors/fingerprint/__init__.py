"""Recognise copies of one page, from where its words stand.

A scribe who writes a text out again repeats its words, but not their places to within a stroke's width over whole
lines. A copy of an image does, once it is scaled and shifted back. Words are used rather than characters because the
spaces between them are found again in a blurred copy, or at another letter height, when the cuts between letters
are not. Read the files in this order.

1. `word_boxes` makes a page's fingerprint, which is what a profile stores.
2. `index` finds the stored pages of which a *query* page may be a copy, and roughly how it would lie on each.
3. `poses` lays the query's words on a stored page's as exactly as it can.
4. `coincidence` judges whether they then coincide as those of a copy do.

Lengths are in letter heights, as each page measured its own, and the lines run level along x. Two copies may disagree
about the letter height, so the scale between them is always fitted. Boxes are held as 4 x N arrays whose rows are
centre x, centre y, width and height. A *pose* is a 2 x 3 affine matrix from the query to a stored page.
"""

from .index import CopyMatch, FingerprintIndex
from .word_boxes import fingerprint

__all__ = ["FingerprintIndex", "CopyMatch", "fingerprint"]
