"""Finding the article that a photo was published with."""
