# The paper gives no sizes, masks or genetic settings, so these are ours: four gradient masks,
# a CNN pooled over the ink, and fitness by the nearest mean between the halves of each hand.
# Deskewing is segmentation's. For lines use `unit: line` with `size: [64, 768]`, and for
# sub-words `unit: character` with `size: [64, 64]`.
name: hog-cnn
description: HOG and CNN features with genetic selection, on paragraphs, made for modern Arabic.
cite: Saleem and Abdulazeez, Hybrid Trainable System for Writer Identification of Arabic Handwriting
unit: page
classifier:
  kind: hog-cnn
  size: [384, 768]
  copies: 5
  generations: 30
  decide: neural   # or svm
  schedule: {epochs: 30, batch: 32, learning_rate: 0.003, weight_decay: 0.01}
vote: soft
folds: 2
