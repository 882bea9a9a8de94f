"""Finding the phrases in a sentence that point at something, such as "the red one"."""
