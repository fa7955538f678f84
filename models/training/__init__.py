"""Scripts that make the fitted models which ship with scribe."""
