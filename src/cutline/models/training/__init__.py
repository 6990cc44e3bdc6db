"""The training that DIRM and MACap share."""
