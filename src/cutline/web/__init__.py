"""The captioning service and the review page."""
