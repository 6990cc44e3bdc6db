"""How the weights that tell the form of a chart or a screen are made."""
