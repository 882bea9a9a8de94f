"""Scoring a post: whether it is informative, and what kind of aid it concerns."""
