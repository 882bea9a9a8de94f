"""Resolving phrases in everyday photos."""
