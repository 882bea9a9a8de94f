"""Training the reader of messages."""
