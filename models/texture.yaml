name: texture
description: The strokes and edges of whole words. default turns to it for single words in a joined script.
unit: word   # or line
classifier:
  kind: texture
  shrinkage: 0.3
  hinge: false   # on training writers it adds nothing to the rest
  patches: [10, 16, 28]
  step: 8
  spread: true
  pen: 3   # one word's letters are too few to give its scale, so the width of its strokes does
  edges: 2
vote: soft
folds: 4
