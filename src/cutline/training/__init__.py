"""What every trainable model shares: data, features, the loop and runs."""
