"""Pure functions from ink to numbers. Nothing here is fitted to a user's pages, or knows of hands.

Ink is darkness, from 0 to 255. Read `canvas` first, which brings crops to one size, and then any of these groups.

- A row of features for each character: `shape` (gradient maps), `contours` (edge direction and hinge), `encoder` (the
  shipped network) and `patches` (that network along the strokes).
- Larger pieces of writing: `line_style` (the texture of a line's strokes) and `hog` (for the recipe `hog-cnn`).
- A page: `measures` (what a paleographer measures), `quality` (how well it was photographed) and `fingerprint` (where
  its words stand, by which its copies are known).
"""
