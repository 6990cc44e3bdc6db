"""VG-Cap: an article, the names that belong in its photo's caption, and the caption that has only those."""
