"""Any image-text-to-text model, through transformers and torch."""
