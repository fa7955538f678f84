"""Which letter a character is: from a transcription where there is one, and else from its shape.

`alignment` gives the method by which a transcription labels a page, and leads through its steps. Read it first, and
then:

1. `recut`: joining two characters, or cutting one in two.
2. `variants`: all the ways in which the alignment may cut a page again, with their features.
3. `lattice`: the best pairing of characters with signs, and of lines with lines.
4. `templates`: how much each variant looks like each sign.
5. `labelling`: a line rebuilt from its pairings.

`recognition` stands apart. It learns from the references to sort any page's characters into letter classes.
"""
