"""From selected evidence to a checked caption."""
