"""The content of each report. `attribution` and `batch` are those of `verify` and `identify`."""
