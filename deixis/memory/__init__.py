"""Post histories and conversation checkpoints."""
