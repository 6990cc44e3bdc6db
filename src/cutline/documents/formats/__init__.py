"""One file for each kind of document. Each has a `read` that gives a `Document`."""
