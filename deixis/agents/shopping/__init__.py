"""The shopping assistant: its catalogue, cart, tools and replies."""
