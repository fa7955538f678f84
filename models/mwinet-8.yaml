# The network, input and loss are as published. The paper leaves two things open: a word is scaled
# to fill 128 x 256 without distortion, and vertical words are laid on their side.
# Its schedule suits its 125,000 words, and takes too few steps on a scholar's few thousand. It is:
#   {epochs: 100, batch: 128, optimiser: adam, learning_rate: 0.0001, weight_decay: 0.0001,
#    decay: step, period: 10, label_smoothing: 0.1}
name: mwinet-8
description: An 8-layer network on whole words, made for Mongolian. Needs a GPU and many words.
cite: Sun and others (2023), MWInet
unit: word
classifier:
  kind: mwinet
  depth: 8
  schedule: {epochs: 50, batch: 32, optimiser: adam, learning_rate: 0.0003, weight_decay: 0.0001, label_smoothing: 0.1}
vote: soft
folds: 2
