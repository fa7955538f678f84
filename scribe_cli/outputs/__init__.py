"""The files that commands write, and the care that none of the user's is lost.

`guards` refuses an output that would replace anything but scribe's own earlier work, which `own_files` recognises.
`delivery` writes a stream of results, and `resuming` takes one up again. The rest each write one kind of file,
with the text that `reports` gives them.
"""
