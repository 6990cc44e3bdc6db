"""News captions (VG-Cap): a sentence on what is seen, then context that names only what belongs."""
