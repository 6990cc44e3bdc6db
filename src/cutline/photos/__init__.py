"""Finding and decoding pictures."""
