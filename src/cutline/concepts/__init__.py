"""DIRM: visual concepts, and the gate that lets them raise their words. `model/` is the trainable model."""
