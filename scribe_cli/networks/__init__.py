"""Neural networks and their training: the only package that imports torch.

The default recipe needs nothing here. Read the files in this order.

1. `schedule` has the settings of training, and `training` the loop that follows them. `devices` chooses where it runs.
2. `classifying` says what a network that names hands must do, and trains and runs one.
3. `layers` and `augment` are parts that the networks share.
4. `char_cnn`, `mwinet`, `plain_cnn` and `netvlad` are the networks of the recipes.

A profile stores a network's weights under the names of its attributes, so those that hold weights cannot be renamed.
"""
