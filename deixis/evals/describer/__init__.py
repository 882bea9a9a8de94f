"""Measuring and training the object describer on SIMMC's crops and scenes."""
