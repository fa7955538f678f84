"""Enrolled hands: learning them, keeping them in a `.scribe` file, and asking questions of them.

To follow a verdict, read `questions`, then `profile` and `scorer`.

To follow an enrolment, read `opening`, `references` and `enrolment`. That draws on `folds` and `held_out`, and on
`cohort` or `background` for a lone hand's rivals. `copies` and `cameras` check the references.

The file is described by `contents` and `fitted`, with `ink` and `plate_material`, which `kept_pages` gives back.
`archive` reads and writes it. Only `migrations` and `gallery` know its earlier formats.
"""
