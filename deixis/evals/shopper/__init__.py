"""A simulated shopper in SIMMC's scenes."""
