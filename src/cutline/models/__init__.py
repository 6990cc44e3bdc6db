"""DIRM and MACap as their papers define them, and all that it takes to train and run them."""
