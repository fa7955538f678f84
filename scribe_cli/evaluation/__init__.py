"""How well a recipe tells some hands apart.

`protocols` says which pages are held out, and scores them. `summary` pools those scores into the figures that
`metrics` defines. `evaluating` is the whole of the command.
"""
