"""`describe`: how a hand writes, and how two differ, in terms that can be checked on the page.

`hands` takes each hand's pages out of a profile. `traits` measures them, with `pen` for the pen, `forms` for a letter's
variant forms and `signs` for abbreviations and ligatures. `differences` decides which differences are more than one
hand's own variation, `choosing` picks the specimens, and `describing` puts the result together with its `sentences`.

Nothing here has any part in a verdict.
"""
