"""From pixels to lines, words and characters."""
