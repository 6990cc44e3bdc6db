"""What a model sees of a photo: regions and OCR tokens, extracted once and kept."""
