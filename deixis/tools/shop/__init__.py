"""The shopping assistant's catalogue and tools."""
