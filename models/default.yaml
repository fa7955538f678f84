name: default
description: One linear discriminant a letter, on the writer encoder's features, grey shape and hinge. Start here.
unit: character
features:
  - {kind: code, weight: 0.4}
  - {kind: shape, weight: 2.0, cells: 6}
  - {kind: hinge, weight: 0.5, legs: [3, 6, 10], bins: 12, root: true}
classifier:
  kind: discriminant
  joined:   # a piece of a word is too large for its strokes to show at the size of a letter
    - {kind: strokes, weight: 0.4, side: 22}
  shrinkage: 0.1
  pooled_mean: 20
  pooled_scatter: 1000
  perceptron: true
vote: soft
line_style: true
single_words: texture
folds: 4
