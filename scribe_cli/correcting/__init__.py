"""Correcting a page's cuts, which are held as a `Layout` and saved as its `STEM.scribe.xml`.

`drafts` reads all of a page's zones into a layout, as the commands would cut them. `edits` are the changes that can be
made to one, and `drawn` cuts writing that was missed. `open_page` saves each change, and can undo it. `named_hands`
keeps the scribes that are given to pages and passages, as a list of references.
"""
