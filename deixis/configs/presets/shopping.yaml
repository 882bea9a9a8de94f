# The shopping assistant.
agent: shopping
