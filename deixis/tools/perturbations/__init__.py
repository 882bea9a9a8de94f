"""Harmless additions to a text, and the constraints that they must pass."""
