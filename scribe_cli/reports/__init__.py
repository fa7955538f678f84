"""Every way of showing a result.

`views/` has one View for each type of result, which gives its text, its rows for a spreadsheet and its report.
`accounts` tells a verdict in words, `wording` has other shared sentences, `terminal` the layout of text, and `rendering` a stream in each format.

A report is built in `documents/` as a `Document`, which `printing` makes a PDF or HTML of. `originals` finds the page
and the profile again, `exhibit` chooses the specimens, `plates`, `pictures` and `plots` draw, and `publishing` takes the scholar's folders out.
`overlay` is the picture that `crop` draws.
"""
