"""A data set as training needs it: split, checked, and with its photos and OCR found."""
