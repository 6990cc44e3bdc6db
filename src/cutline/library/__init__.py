"""Many photos: runs, going on after a stop, writing captions to their files, and undo."""
