"""`describe`: how a hand writes, and how two differ, in terms that can be checked on the page.

`hands` takes each hand's pages out of a profile. `traits` measures them, with `pen` for the pen and `outlines` for
the build of a letter. `forms` finds a letter's variant forms, `shapes` compares its averages, and `signs` counts
abbreviations and ligatures. `findings` gathers all these, `differences` decides which are more than one hand's own
variation, `choosing` picks the specimens, and `describing` puts the result together with its `sentences`.

Nothing here has any part in a verdict.
"""
