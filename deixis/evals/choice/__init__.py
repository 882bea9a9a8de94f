"""Evaluating and calibrating multiple-choice methods."""
