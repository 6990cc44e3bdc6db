"""Training our writer: an adapter for the default model's decoder, from pictures with their captions."""
