name: texture
description: Hinge and local stroke features of whole words. The best choice for single words in a joined script.
unit: word   # or line
classifier:
  kind: texture
  shrinkage: 0.3
vote: soft
folds: 4
