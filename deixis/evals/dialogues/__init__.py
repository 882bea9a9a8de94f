"""Whole conversations with an assistant, judged turn by turn."""
