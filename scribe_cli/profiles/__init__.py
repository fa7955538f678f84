"""Enrolled hands: learning them, keeping them in a `.scribe` file, and asking questions of them.

To follow a verdict, read `questions`, then `profile` and `scorer`.

To follow an enrolment, read `opening`, `references` and `enrolment`. That draws on `folds` and `held_out`, and on
`cohort` or `background` for a lone hand's rivals. `copies` and `cameras` check the references.

The file is described by `contents` and `fitted`, with `gallery` and `ink`. `archive` reads and writes it, and
`migrations` is the one place that knows its earlier formats.
"""
