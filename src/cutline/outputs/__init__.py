"""One file for each format, with no state."""
