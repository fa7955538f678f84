# The paper's best model. Our choices where it is silent: a line fills as many 224 x 224 tiles as
# it needs, whose log probabilities are averaged; attention blocks have residual connections;
# cosines and unit vectors are scaled by 16 before a softmax or dense layer; shear is in degrees,
# as Keras reads it. Its schedule takes too few steps on small sets. It is:
#   {epochs: 450, batch: 256, optimiser: adam, learning_rate: 0.001, weight_decay: 0.0001,
#    decay: plateau, period: 10, patience: 50}
name: netvlad
description: A pretrained image network with NetVLAD on whole lines. Needs a GPU and the backbones extra.
cite: Abushahla and others (2026), arXiv:2604.22515
unit: line            # or word
classifier:
  kind: netvlad
  backbone: densenet201   # resnet50, densenet201, xception, mobilenetv3
  training: full          # frozen, last, full, scratch
  layers: 10              # for `last`
  attention: true
  tilting: 0.25           # 1 is the paper's augmentation, which needs its hundreds of epochs
  schedule: {epochs: 30, batch: 32, optimiser: adam, learning_rate: 0.0004, weight_decay: 0.0001}
vote: soft
folds: 2
