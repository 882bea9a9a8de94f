"""Reading a message at the crisis desk, by English patterns."""
