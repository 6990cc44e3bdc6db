"""Many photos: what is left to do, who does it, and going on after a stop."""
