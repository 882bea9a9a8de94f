"""SIMMC 2: reading it, and measuring and training the ambiguity and coreference models on it."""
