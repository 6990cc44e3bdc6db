"""MACap: anchors in the text of a picture, and their graphs. `model/` is the trainable model."""
