"""The models that read but do not write."""
