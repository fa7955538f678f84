# The paper gives neither its grid nor its legs and bins. The grid is ours; the rest is Bulacu and Schomaker's.
name: edge-svm
description: The core paper's baseline on edge directions, with one tuned RBF SVM a letter.
cite: Tobing and Bours (2025), doi:10.2352/J.ImagingSci.Technol.2025.69.2.020401
unit: character
features:
  - {kind: edge, leg: 5, bins: 12}
classifier:
  kind: svm
  samples: 283
  costs: [0.5, 4, 32]
  gammas: [0.1, 0.4, 1.6]
leave_out: ךםןףץ
vote: soft
folds: 4
