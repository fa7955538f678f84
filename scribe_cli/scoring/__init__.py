"""From the characters of a page to numbers that say whose they are. The core paper calls this layer 0.

Read in this order:

1. `descriptors` and `features`: each character as a row of numbers.
2. `recipes`, `training_set` and `classifiers/`: each character's log odds for each hand.
3. `typicality`: the misfit of a page to a hand. `reimaging` makes both ignore the camera.
4. `letter_model`: all of that, fitted together.
5. `style`, `conditions`, `hand_styles` and `line_discriminant`: the line style, which depends on no cut.
6. `agreement`: how pages that belong together settle each other's way up and script.
"""
