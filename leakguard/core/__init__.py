"""Reads a response once and says what is private in it. docs/architecture.md follows one response through."""
