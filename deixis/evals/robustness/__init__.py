"""How much harmless extra words change a classifier's answers."""
