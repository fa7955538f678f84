"""Seeded generator of handwriting: the sample columns, test pages and training lines."""
