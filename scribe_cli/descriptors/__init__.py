"""Pure functions from crops of ink to rows of features."""
