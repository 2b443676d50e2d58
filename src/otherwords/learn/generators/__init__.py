"""Models that write a text, given a text."""
