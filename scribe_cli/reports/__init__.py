"""Every way of showing a result.

`views/` has one View for each type of result, which gives its text, its rows for a spreadsheet and its report.
`accounts` tells a verdict in words, and `wording` has the other sentences that several share. `terminal` lays out
text, and `rendering` gives a stream in each format.

A report is built in `documents/` as a `Document`, which `printing` makes a PDF, HTML or single figures of. `originals`
finds the page and the profile again, and `exhibit` and `sample_lines` choose the specimens. `plates`, `pictures` and
`plots` draw, and `publishing` takes the scholar's folders out. `crop` draws `overlay` and `contact_sheets`.
"""
