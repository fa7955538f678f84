"""Neural networks and their training: the only place that imports torch."""
