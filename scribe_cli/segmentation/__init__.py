"""From the pixels of a page to its lines, words and characters.

Two small networks do the looking: the page reader, which sees a whole page, and the cutter, which sees one line.
The rest is geometry. `docs/methods.md`, under "Reading a page", gives the method in prose.

Read `segment.py` first. It names each step, and the steps are in these files:

1. The size of the letters and the way up: `page_reader`, `sizing`, `orientation`.
2. The lines: `line_finding`, which calls on `spines`, `show_through`, `text_area` (with `columns`, `column_zones`
   and `rows`), `sideways` and `glosses` (with `left_over`).
3. The strips: `sheet`, `strips`.
4. The characters: `cutting`, which calls on `cutter` and `characters`. `script` judges how the page is written.
5. The result: `words`, `coverage`, `outcome`.

Other images take a shorter way: one word in `word_crop`, one character in `lone_character`, and a page with a layout
in `given_lines` (with `line_following` and `given_glyphs`). `ink`, `view`, `averages` and `refusals` serve them all.

`docs/glossary.md` defines the words that the whole program uses, such as letter height, spine, strip and zone.
These are this package's own:

ground
    The parchment or paper around the ink. Its *grain* is its fine texture.
backdrop
    What the leaf was photographed on. It shows round the edges and through holes.
darkness
    How much darker a pixel is than its ground, from 0 to 255.
blot
    A connected area of ink.
mark
    Blots that lie side by side and belong to no line. A mark may be a word of a gloss.
level image
    The upright page with its lines running across. For a script that runs downwards it is the page turned a quarter
    to the left, and for any other it is the upright page itself.
sheet
    The darkness of the level image, reduced if the writing is large. Strips are sampled from it.
maps
    What the page reader says of each place on a page. A *cell* is one element of a map.
crest
    A ridge in a map, such as that of the probability that the middle of a line passes through each place.
stretch
    An unbroken length of writing, traced from one crest. A line with gaps in it has several.
squared page
    The level image rotated so that its lines have no slope. *Depth* is the distance down it.
pitch
    The distance from one line of a column to the next.
gutter
    The blank between two columns.
gloss
    A short addition, between the lines or beside them, that runs the same way as the text.
note
    An addition that runs up or down the margin.
show-through
    Writing on the other side of the leaf that can be seen from this side.
cut
    One character as it was taken from its strip, before it has a number or a word.

Points are rows of x, y, with y counted downwards and whole numbers at the centres of pixels. That is why a change of
scale adds half a pixel first and takes it off afterwards. Sizes are in letter heights wherever they can be, so that
no threshold depends on the resolution of the image.
"""
