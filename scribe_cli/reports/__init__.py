"""Terminal, CSV, JSON, HTML and PDF views of the results."""
