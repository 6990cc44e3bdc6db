"""Words and sentences, as plain functions of text."""
