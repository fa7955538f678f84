"""A result with all that it rests on, as one zip, and the check that it comes out the same again.

`contents` is the format, and `archive` reads and writes the zip. `packing` gathers the files of a result, with the
`readme` for whoever receives them. `rechecking` asks the question again, and `agreement` compares the two answers.
"""
