"""Pictures inside pages and office files: finding them, proposing their alt text, writing it and taking it back."""
