name: texture
description: Hinge and local stroke features of whole words. The best choice for single words in a joined script.
unit: word   # or line
classifier:
  kind: texture
  shrinkage: 0.3
  patches: [10, 16, 28]
  step: 8
  pen: 3   # one word's letters are too few to give its scale, so the width of its strokes does
vote: soft
folds: 4
