"""Training of the page reader. `models/page-reader.md` gives the steps."""
