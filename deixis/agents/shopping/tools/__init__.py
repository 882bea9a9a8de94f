"""What the shopping assistant can do."""
