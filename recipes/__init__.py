"""How the models that Cutline ships were made."""
