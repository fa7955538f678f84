"""Layer 0: recipes and classifiers, from ink to a probability for each hand."""
