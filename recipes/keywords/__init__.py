"""How the head that ranks keywords is made."""
