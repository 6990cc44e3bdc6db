"""The models that write, behind one small protocol."""
