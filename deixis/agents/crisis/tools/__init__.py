"""What the crisis assistant can do."""
