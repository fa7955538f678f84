name: char-cnn
description: A network trained on your own references, letter by letter. Slow without a GPU.
unit: character
classifier:
  kind: char-cnn
  side: 40
  width: 32
  reinking: 0.3
  schedule: {epochs: 20, batch: 256, learning_rate: 0.004, weight_decay: 0.1, label_smoothing: 0.1}
vote: soft
folds: 2
