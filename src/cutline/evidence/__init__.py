"""What a caption may draw on."""
