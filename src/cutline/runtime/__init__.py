"""Fetching weights, and building, caching and running ONNX graphs."""
