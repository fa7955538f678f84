"""Layers 1 and 2: voting, calibration, verdicts and change points. No images, no files."""
