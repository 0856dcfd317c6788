"""Finds what the rules match. Knows no action."""
