"""SmolVLM on ONNX Runtime: the default engine, which needs no torch."""
