"""What the crisis assistant can do, and how it tells which post is meant."""
